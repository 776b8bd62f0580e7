# The toolchain of the tarball that CI builds.
channels:
  - conda-forge
dependencies:
  - cuda-version=12.6
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvml-dev
  - gxx_linux-64=13
  - sysroot_linux-64=2.28
  - cmake
  - ninja
  - benchmark
  - libboost-devel
  - fmt
  - nlohmann_json
  - toml11
  - gtest
