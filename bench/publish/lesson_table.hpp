#pragma once

#include <string>

#include "publish/lesson.hpp"

namespace umgate {

/// The lesson's tables in Markdown. `figure` is the path of a figure to show under them, or empty.
std::string lesson_markdown(const Lesson& lesson, const std::string& figure);

}  // namespace umgate
