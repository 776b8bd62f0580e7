# Pinned, since a new release of a linter finds new things in old code.
channels:
  - conda-forge
dependencies:
  - actionlint=1.7.12
  # clang-tidy skips the system headers from this release on, which makes it many times as fast.
  - clang-22=22.1.0
  - clang-tools=22.1.0
  - mypy=2.3.0
  - pytest=9.1.1
  - python=3.11
  - ruff=0.16.9
