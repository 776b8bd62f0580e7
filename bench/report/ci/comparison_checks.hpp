#pragma once

// A comparison as a CI system shows it on a pull request.

#include <string>

#include "report/report.hpp"

namespace umgate {

/// A test case for each ratio and each benchmark, and one for what belongs to neither.
std::string comparison_junit(const Comparison& comparison, const View& view);

/// An error for what is red, a warning for what is inconclusive, and a notice with the verdict,
/// what it could miss and the notes.
std::string comparison_annotations(const Comparison& comparison, const View& view);

}  // namespace umgate
