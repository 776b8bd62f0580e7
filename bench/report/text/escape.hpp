#pragma once

// Users' text, made inert and then safe for one format.

#include <string>
#include <string_view>

namespace umgate {

/// For the content or a quoted attribute of XML, SVG or HTML.
std::string xml(std::string_view text);

/// For a paragraph, a list item or a table cell of GitHub's Markdown.
std::string markdown(std::string_view text);

/// As one word of a bash command. The result is printable ASCII with no backtick, `<`, `#` or `|`,
/// so it is also safe in a log and in a Markdown code span.
std::string shell_word(std::string_view text);

/// Writes each of the bytes in `special` as %XX, and changes nothing else.
std::string percent_encoded(std::string_view text, std::string_view special);

}  // namespace umgate
