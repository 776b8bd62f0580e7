#pragma once

// The parent never touches CUDA, so that it outlives whatever the driver does. It starts children,
// and asks them for one measurement at a time.

#include <sys/types.h>
#include <unistd.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace umgate {

using Words = std::vector<std::string>;

struct ChildEnd {
  /// -1 if it was killed.
  int exit_code = -1;
  bool timed_out = false;
  /// "exit 0", "signal 11 (Segmentation fault)", "timed out after 300 s".
  std::string description;
};

/// Owns a child. The child and all that it starts are killed when it is finished, and when this
/// object or the parent's process dies.
class Child {
 public:
  /// Runs `command`, whose first word is looked up as a shell would. Each reply must come within
  /// `timeout` seconds, and so must the child's exit. All that it prints goes to `output`, so that
  /// it cannot mix with a report. `variables`, as "NAME=value", replace the inherited ones.
  /// Those that start with one of `dropped` are left out; in an umgate, Google Benchmark's would
  /// filter or repeat the arms. Throws InputError if the program cannot be started.
  Child(Words command, double timeout, int output = STDERR_FILENO, Words variables = {},
        Words dropped = {"BENCHMARK_", "V="});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  void tell(const std::string& request);

  /// The whole reply, or nothing if the child died, timed out or sent no message. An InputError in
  /// the child is thrown here.
  std::optional<std::string> reply();

  /// Tells the child that no more requests will come, and waits for it to end.
  ChildEnd finish();

 private:
  bool has_ended();
  void stop();

  std::optional<Descriptor> socket_;
  std::optional<Descriptor> lifeline_;
  pid_t pid_ = -1;
  double timeout_;
  bool timed_out_ = false;
  std::optional<int> status_;
};

/// The path of the running program.
std::string this_program();

/// The child's side: answers requests until the parent has no more.
void serve_parent(const std::function<std::string(const std::string&)>& answer);

/// Inside `answer`: sends a reply early, and returns the next request. Throws Error if the parent
/// has none.
std::string ask_parent(const std::string& text);

}  // namespace umgate
