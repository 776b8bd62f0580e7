#pragma once

// Both ends of what a runner and its measuring processes say to each other.

#include <string>

#include "measure/measure.hpp"
#include "runner/child.hpp"

namespace umgate {

/// A child that runs `umgate measure`. It adds what the child finds to the parent's results.
class MeasuringProcess {
 public:
  /// `options` follow the command's name.
  MeasuringProcess(const Words& options, double timeout);

  /// Measures the attempt's scenario, and adds one process to the attempt. Returns whether the
  /// child is fit to measure another. Throws InputError if the child refused its options.
  bool measure(Attempt& attempt);

  void inspect(Inspection& inspection);

  /// Ends the child. If it ended badly, `last`, the result that it was last asked for, is an error.
  ChildEnd finish(OwnResult& last);

 private:
  Child child_;
  bool replied_ = false;
};

/// The child's reply to one request.
std::string answer_request(const std::string& request, Session& session,
                           const Undecided& undecided);

}  // namespace umgate
