#pragma once

#include "report/document.hpp"
#include "report/report.hpp"

namespace umgate {

/// With its tables however long they are. `document_of` has them only where they fit a screen.
Document document_with_tables(const Comparison& comparison, const View& view);

}  // namespace umgate
