#pragma once

// The states from which managed arms start. Each function sets one up, and then asks CUDA whether
// that is what it recorded. CUDA tells a range's advice and the last prefetch that was asked for,
// but never where its pages are, so the ratios remain the test of that.

#include <umgate/umgate.hpp>

namespace umgate {

/// Moves the pages there. Throws Error if CUDA knows of another prefetch, or of any advice.
void start_on(Buffer& buffer, Place place);
void start_on(VectorAdd& add, Place place);

/// Moves the pages to `from`, and advises. Throws Error unless CUDA knows of just that advice.
void start_advised(Buffer& buffer, Advice advice, Place place, Place from = host);
void start_advised(VectorAdd& add, Advice advice, Place place);

}  // namespace umgate
