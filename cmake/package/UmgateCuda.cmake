# Enables CUDA in the including directory, which is always one of umgate's own, so that a parent
# project needs no CUDA and gets no architectures from umgate.

# The Toolkit's installer leaves nvcc off the PATH, which is all that CMake searches.
if(NOT DEFINED ENV{CUDACXX})
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT
               PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin REQUIRED)
endif()

if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  enable_language(CUDA)
  return()
endif()

# With none set, CMake would put the compiler's default, one old architecture, in the cache.
set(CMAKE_CUDA_ARCHITECTURES 75)
enable_language(CUDA)

# "native" needs a GPU at configure time. Native code for each generation also keeps the driver's
# JIT compiler out of what is measured.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 100-real 120)
elseif(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
  set(CMAKE_CUDA_ARCHITECTURES 60-real 70-real 75-real 80-real 90 100-real 120)
else()
  set(CMAKE_CUDA_ARCHITECTURES 60-real 70-real 75-real 80-real 90)
endif()

# A Jetson runs no other GPU's native code, and an Orin is too old for the PTX above.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND CMAKE_CUDA_ARCHITECTURES 87-real)
endif()
