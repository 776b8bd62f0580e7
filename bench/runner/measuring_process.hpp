#pragma once

// Both ends of what a runner and its measuring processes say to each other.

#include <optional>
#include <string>

#include "measure/measure.hpp"
#include "runner/child.hpp"

namespace umgate {

/// What gives an attempt one more process.
class Measurer {
 public:
  Measurer() = default;
  Measurer(const Measurer&) = delete;
  Measurer& operator=(const Measurer&) = delete;
  virtual ~Measurer() = default;

  /// Measures the attempt's scenario, and adds one process to the attempt. Returns whether it is
  /// fit to measure another. Throws InputError if a child refused its options.
  virtual bool measure(Attempt& attempt) = 0;

  /// Ends it. If it ended badly, `last`, the result that it was last asked for, is an error.
  virtual ChildEnd finish(OwnResult& last) = 0;
};

/// A child that runs `umgate measure`. It adds what the child finds to the parent's results.
class MeasuringProcess : public Measurer {
 public:
  /// Messages call it `title`.
  MeasuringProcess(Words command, double timeout, std::string title = "the measuring process");

  bool measure(Attempt& attempt) override;
  ChildEnd finish(OwnResult& last) override;

  void inspect(Inspection& inspection);

  /// Starts on the attempt's scenario in the steps of measure/turns.hpp.
  void begin_turns(const Attempt& attempt);
  void tell(const std::string& word) { child_.tell(word); }
  /// Waits for the child's turn to end, and returns its text. Returns nothing if it is over.
  std::optional<std::string> next_turn();
  /// The attempt that the child has just sent, if it has sent one.
  std::optional<Attempt> result();
  /// Takes its last reply for rubbish, which `finish` then reports.
  void reject(std::string why);

 private:
  std::optional<std::string>& listen();
  template <typename Own>
  std::optional<Own> parsed_reply();

  Child child_;
  std::string title_;
  std::optional<std::string> reply_;
  /// What was wrong with a reply that could not be read.
  std::string rubbish_;
};

/// The command of this program's measuring process.
Words own_command(Words options);

/// Adds what one process found to the attempt, whose last process it is.
void absorb(Attempt& attempt, Attempt own);

/// The child's reply to one request.
std::string answer_request(const std::string& request, Session& session,
                           const Undecided& undecided);

}  // namespace umgate
