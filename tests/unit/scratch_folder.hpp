#pragma once

// For tests that need real files, and for those that expect bad input to be refused.

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <string>

#include <umgate/error.hpp>

#include "support/files.hpp"

namespace umgate {

/// A new folder that is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = fs::temp_directory_path() / "umgate-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw Error("cannot make " + name);
    path = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path write(const fs::path& name, const std::string& text) {
    fs::create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << text;
    return path / name;
  }

  fs::path path;
};

/// Whether `action` throws an InputError that has `part` in its message.
template <typename Action>
testing::AssertionResult refuses(Action action, const std::string& part) {
  try {
    action();
  } catch (const InputError& failure) {
    if (std::string(failure.what()).find(part) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "wanted '" << part << "' in: " << failure.what();
  }
  return testing::AssertionFailure() << "nothing was refused; wanted '" << part << "'";
}

}  // namespace umgate
