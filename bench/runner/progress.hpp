#pragma once

// What a person is told on standard error while the work goes on.

#include <string_view>

namespace umgate {

/// Writes "umgate: <message>" to standard error, as inert text.
void warn(std::string_view message);

/// Rewrites one line on standard error, if that is a terminal. An empty text clears it.
void show_progress(std::string_view text);

/// Whether the stream is a terminal that understands escape sequences.
bool is_terminal(int descriptor);

}  // namespace umgate
