#pragma once

// The parent never touches CUDA, so that it outlives whatever the driver does. It asks a child, a
// second process of the same program, for one measurement at a time.

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace umgate {

struct ChildEnd {
  /// -1 if it was killed.
  int exit_code = -1;
  bool timed_out = false;
  /// "exit 0", "signal 11 (Segmentation fault)", "timed out after 300 s".
  std::string description;
};

/// Owns a child. The child is killed when this object or the parent's process dies.
class Child {
 public:
  /// Runs this program again with `arguments`. Each reply must come within `timeout` seconds, and
  /// so must the child's exit.
  Child(std::vector<std::string> arguments, double timeout);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// The whole reply, or nothing if the child died or timed out first. An InputError in the child
  /// is thrown here.
  std::optional<std::string> ask(const std::string& request);

  /// Tells the child that no more requests will come, and waits for it to end.
  ChildEnd finish();

 private:
  bool has_ended();
  void stop();

  std::optional<Descriptor> socket_;
  pid_t pid_ = -1;
  double timeout_;
  bool timed_out_ = false;
  std::optional<int> status_;
};

/// The child's side: answers requests until the parent has no more.
void serve_parent(const std::function<std::string(const std::string&)>& answer);

}  // namespace umgate
