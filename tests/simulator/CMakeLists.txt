file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(umgate_simulator STATIC ${sources})
umgate_set_flags(umgate_simulator)
umgate_export(simulator)
target_include_directories(umgate_simulator PRIVATE ..)
target_link_libraries(umgate_simulator PRIVATE "$<BUILD_INTERFACE:umgate_cuda_headers>" fmt::fmt
                      Threads::Threads)
umgate_precompile(umgate_simulator)
umgate_optimise_less(umgate_simulator -Og)
# These loops stand in for kernels over large buffers, so even a debug build needs them fast.
umgate_always_optimise(arithmetic.cpp)
