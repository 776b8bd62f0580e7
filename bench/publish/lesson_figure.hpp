#pragma once

#include <string>

#include "publish/lesson.hpp"

namespace umgate {

/// An SVG file with a bar for each of the lesson's times, all on one linear scale. It follows the
/// reader's light or dark theme. The lesson must have a time.
std::string lesson_svg(const Lesson& lesson);

/// Whether umgate drew this file, so that drawing over it loses nothing of the author's.
bool is_own_figure(const std::string& svg);

}  // namespace umgate
