#pragma once

#include <string>

#include "publish/lesson.hpp"

namespace umgate {

/// An SVG file with a bar for each of the table's times, all on one linear scale. It follows the
/// reader's light or dark theme. Empty if the table has no time.
std::string lesson_svg(const Published& published);

/// Whether umgate drew this file, so that drawing over it loses nothing of the author's.
bool is_own_figure(const std::string& svg);

}  // namespace umgate
