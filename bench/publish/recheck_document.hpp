#pragma once

#include "judge/published.hpp"
#include "report/document.hpp"
#include "report/report.hpp"

namespace umgate {

/// What `publish --check` says of `run` and the table that it was held against.
Document recheck_document(const Recheck& result, const Published& published, const JudgedRun& run,
                          const View& view);

}  // namespace umgate
