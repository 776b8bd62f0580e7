# Programs that umgate's own tests run. A test is skipped where its program is missing.
channels:
  - conda-forge
dependencies:
  - act=0.2.87
  - actionlint=1.7.12
  # Ubuntu 20.04's CTest, on which an installed tree must still work.
  - cmake=3.16
