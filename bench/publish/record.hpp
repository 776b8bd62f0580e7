#pragma once

// The JSON record in a table's first marker. docs/publishing.md describes it.

#include <string>
#include <string_view>

#include "judge/published.hpp"

namespace umgate {

/// One line that is safe within an HTML comment. The table must have a column.
std::string record_text(const Published& published);

/// `body` is the text between the markers, which alone has the times and attributes of a table of
/// format 1. Throws InputError with the cause.
Published read_record(std::string_view text, std::string_view body);

}  // namespace umgate
