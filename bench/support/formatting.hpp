#pragma once

// How numbers and lists are spelled in messages and reports.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace umgate {

/// Three significant digits, and one decimal from 100 to 999: 0.0123, 1.03, 87.7, 105.2, 2048.
std::string number_text(double value);

/// A time, in whichever unit from ns to s suits it.
std::string time_text(double seconds);

std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

/// "1 run", "2 runs".
std::string counted(std::size_t count, std::string_view noun);

/// Appends `text` unless it is empty or there already.
void add_once(std::vector<std::string>& texts, const std::string& text);

}  // namespace umgate
