#pragma once

#include <string>

#include "publish/lesson.hpp"

namespace umgate {

/// The text between a table's markers. `newest` is of a run that has just been put into
/// `published`. If it is the only column and the rows are the usual ones, its intervals are shown.
std::string lesson_markdown(const Published& published, const Lesson& newest);

}  // namespace umgate
