#pragma once

// Arms that several scenarios have. Each is built here once, since its name must mean one thing.

#include <initializer_list>
#include <string>

#include <umgate/umgate.hpp>

namespace umgate {

inline constexpr const char* needs_cuda_13 = "needs a build with CUDA 13";

/// Calls `add`, which adds the named arms. If it throws Skip before it adds any, they are omitted.
void add_or_omit(Arms& arms, std::initializer_list<std::string> names, const Arm::Action& add);

/// The floats in one `parts`th of a buffer, for a scenario that would take long at the whole size.
/// It never shrinks a buffer below 4 MiB. The share is fixed, and does not follow a measured rate,
/// because work that shrank as the machine slowed would hide the loss from a calibration.
std::size_t share_of_size(const Device& device, std::size_t parts);

/// The vector add on `cudaMalloc` memory.
VectorAdd& add_explicit(Arms& arms);
/// The vector add on pinned host memory.
VectorAdd& add_zero_copy(Arms& arms, std::size_t count);
/// One buffer between pinned and device memory.
Copy& add_pinned_in(Arms& arms);
Copy& add_pinned_out(Arms& arms);
/// Pinned copies of three buffers: all that a cold vector add must move. Returns the first.
Copy& add_upload(Arms& arms);

/// The vector add with every page on the host at the launch.
void add_cold(Arms& arms, VectorAdd& add, const char* name = "cold");
/// The same, after a prefetch to the GPU that is not timed.
void add_prefetched(Arms& arms, VectorAdd& add, const char* name = "prefetched");

/// Three prefetches that bring the vector add's buffers from the host, or one batch of them.
void add_prefetch_all(Arms& arms, VectorAdd& add, bool batched = false);

/// Leaves `Pattern::a` on the GPU, and poison in the pages that the host had. The driver may keep
/// those, and a move back that lost its data would otherwise find the right bytes in them.
void produce_on_gpu(Buffer& buffer);

/// An arm that times `copy`.
Copy& add_copy(Arms& arms, const char* name, Copy& copy);

/// The shortest of a few timings of what `work` queues on the device's stream, in seconds. It is
/// for sizing a scenario's work before its arms run. `prepare` may be empty.
double trial_seconds(Device& device, const Arm::Action& prepare, const Arm::Action& work);

/// Two arms that time a transfer and a spinning kernel: `behind` queues them on one stream, and
/// `beside` on two. `prepare` may be empty.
///
/// Overlap shows only if the two are of like length, so the spin is kept within a factor of four of
/// the transfer's measured time. Inside that range it is `usual_seconds`, which noise cannot move.
void add_behind_and_beside(Arms& arms, const char* behind, const char* beside, double usual_seconds,
                           const Arm::Action& prepare,
                           const std::function<void(const Stream&)>& transfer,
                           const Arm::Action& verify = {});

}  // namespace umgate
