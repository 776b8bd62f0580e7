cmake_minimum_required(VERSION 3.22)
project(rows LANGUAGES CXX CUDA)

# The library and its benchmark, as they were before umgate.
find_package(CUDAToolkit REQUIRED)
find_package(benchmark REQUIRED)

add_library(rows STATIC rows.cpp exclusive_sum.cu)
target_compile_features(rows PUBLIC cxx_std_17 PRIVATE cuda_std_17)
target_include_directories(rows PUBLIC .)
target_link_libraries(rows PUBLIC CUDA::cudart_static)

add_executable(rows-benchmark rows_benchmark.cpp)
target_link_libraries(rows-benchmark PRIVATE rows benchmark::benchmark)

# The gate.
find_package(umgate 0.1 REQUIRED)
umgate_add_scenarios(SOURCES rows_gate.cpp rows_benchmark.cpp LIBRARIES rows THRESHOLDS thresholds)

# Two mistakes to try the gate with.
option(ROWS_EXTRA_COPY "Copy the input before scanning it, which is slower" OFF)
option(ROWS_WRONG_STREAM "Queue the scan on the default stream, where no clock sees it" OFF)
set_source_files_properties(rows.cpp PROPERTIES COMPILE_DEFINITIONS
  "ROWS_EXTRA_COPY=$<BOOL:${ROWS_EXTRA_COPY}>;ROWS_WRONG_STREAM=$<BOOL:${ROWS_WRONG_STREAM}>")
