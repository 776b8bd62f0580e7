#pragma once

#include <stdexcept>

namespace umgate {

/// The machine or a scenario is broken. Exit code 3.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Work gave a wrong result. No time measured beside it counts.
struct DataError : Error {
  using Error::Error;
};

/// Bad usage or a bad input file. Exit code 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The scenario cannot run on this machine; the message says what is missing. Exit code 77.
struct Skip : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A skip that the user's own options ask for. Unlike other skips, it is no lost capability.
struct LeftOut : Skip {
  using Skip::Skip;
};

}  // namespace umgate
