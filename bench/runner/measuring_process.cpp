#include "runner/measuring_process.hpp"

#include <fmt/format.h>

#include <sstream>

#include "model/catalog.hpp"
#include "results/result_reader.hpp"
#include "results/result_writer.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

Words measure_command_line(Words options) {
  options.insert(options.begin(), {this_program(), "measure"});
  return options;
}

template <typename Own>
Own parse_reply(std::string reply) {
  return std::get<Own>(parse_result(std::move(reply), "the measuring process's reply"));
}

// Adds what one process found to the attempt, whose last process it is.
void absorb(Attempt& attempt, Attempt own) {
  const std::size_t index = attempt.processes.size() - 1;
  // An earlier process saw something that needed confirming. A skip must not wipe that out.
  if (index > 0 && own.status != Status::complete && own.status != Status::error) {
    own.status = own.status == Status::busy ? Status::busy : Status::error;
    own.reason = "could not measure again: " + own.reason;
  }
  attempt.status = own.status;
  attempt.reason = own.reason;
  attempt.omitted.merge(own.omitted);
  for (const auto& note : own.notes) add_once(attempt.notes, note);
  merge(attempt.facts, own.facts);
  for (Sample& sample : own.samples) {
    sample.process = index;
    attempt.samples.push_back(std::move(sample));
  }
  attempt.processes.back() = own.processes.at(0);
}

}  // namespace

MeasuringProcess::MeasuringProcess(const Words& options, double timeout)
    : child_(measure_command_line(options), timeout) {}

bool MeasuringProcess::measure(Attempt& attempt) {
  child_.tell(fmt::format("{} {}", attempt.scenario.name, attempt.size));
  auto reply = child_.reply();
  replied_ = reply.has_value();
  attempt.processes.emplace_back();
  if (reply) absorb(attempt, parse_reply<Attempt>(std::move(*reply)));
  return replied_ && attempt.status == Status::complete;
}

void MeasuringProcess::inspect(Inspection& inspection) {
  child_.tell(inspection_name);
  auto reply = child_.reply();
  replied_ = reply.has_value();
  if (!reply) return;
  const auto seen = parse_reply<Inspection>(std::move(*reply));
  inspection.status = seen.status;
  inspection.reason = seen.reason;
  merge(inspection.facts, seen.facts);
}

ChildEnd MeasuringProcess::finish(OwnResult& last) {
  ChildEnd end = child_.finish();
  // An error that the child could report says more than the bad end that followed from it.
  if (!replied_ || (end.exit_code != 0 && last.status != Status::error)) {
    last.status = Status::error;
    last.reason = fmt::format("the measuring process ended badly{}: {}",
                              replied_ ? ", after it had measured" : "", end.description);
  }
  return end;
}

std::string answer_request(const std::string& request, Session& session,
                           const Undecided& undecided) {
  std::string name;
  std::size_t size = 0;
  std::istringstream(request) >> name >> size;
  const Declaration* scenario = find_scenario(catalog(), name);
  return scenario == nullptr ? result_text(session.inspect())
                             : result_text(session.measure(*scenario, size, undecided));
}

}  // namespace umgate
