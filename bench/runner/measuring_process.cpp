#include "runner/measuring_process.hpp"

#include <fmt/format.h>

#include <cstring>
#include <sstream>
#include <utility>

#include <umgate/error.hpp>

#include "measure/turns.hpp"
#include "model/catalog.hpp"
#include "results/result_reader.hpp"
#include "results/result_writer.hpp"
#include "support/formatting.hpp"

namespace umgate {

Words own_command(Words options) {
  options.insert(options.begin(), {this_program(), "measure"});
  return options;
}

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

MeasuringProcess::MeasuringProcess(Words command, double timeout, std::string title)
    : child_(std::move(command), timeout), title_(std::move(title)) {}

std::optional<std::string>& MeasuringProcess::listen() { return reply_ = child_.reply(); }

void MeasuringProcess::reject(std::string why) {
  rubbish_ = std::move(why);
  reply_.reset();
}

template <typename Own>
std::optional<Own> MeasuringProcess::parsed_reply() {
  if (!reply_ || reply_->starts_with(turn_mark)) return std::nullopt;
  try {
    Result result = parse_result(*reply_, "its reply");
    if (auto* own = std::get_if<Own>(&result)) return std::move(*own);
    reject("its reply is to another request");
  } catch (const InputError& unreadable) {
    reject(unreadable.what());
  }
  return std::nullopt;
}

bool MeasuringProcess::measure(Attempt& attempt) {
  tell(fmt::format("{} {}", attempt.scenario.name, attempt.size));
  listen();
  attempt.processes.emplace_back();
  if (auto own = result()) absorb(attempt, std::move(*own));
  return reply_ && attempt.status == Status::complete;
}

void MeasuringProcess::inspect(Inspection& inspection) {
  tell(inspection_name);
  listen();
  if (const auto seen = parsed_reply<Inspection>()) {
    inspection.status = seen->status;
    inspection.reason = seen->reason;
    merge(inspection.facts, seen->facts);
  }
}

void MeasuringProcess::begin_turns(const Attempt& attempt) {
  tell(fmt::format("{} {} turns", attempt.scenario.name, attempt.size));
}

std::optional<std::string> MeasuringProcess::next_turn() {
  const auto& reply = listen();
  if (!reply || !reply->starts_with(turn_mark)) return std::nullopt;
  return reply->substr(std::strlen(turn_mark));
}

std::optional<Attempt> MeasuringProcess::result() { return parsed_reply<Attempt>(); }

ChildEnd MeasuringProcess::finish(OwnResult& last) {
  ChildEnd end = child_.finish();
  // An error that the child could report says more than the bad end that followed from it.
  if (!reply_ || (end.exit_code != 0 && last.status != Status::error)) {
    last.status = Status::error;
    last.reason =
        fmt::format("{} ended badly{}: {}{}", title_, reply_ ? ", after it had measured" : "",
                    end.description, reply_ || end.exit_code != 0 ? "" : ", with no result");
    if (!rubbish_.empty()) last.reason += "; " + rubbish_;
  }
  return end;
}

std::string answer_request(const std::string& request, Session& session,
                           const Undecided& undecided) {
  std::string name;
  std::size_t size = 0;
  std::string manner;
  std::istringstream(request) >> name >> size >> manner;
  const Declaration* scenario = find_scenario(catalog(), name);
  if (scenario == nullptr) return result_text(session.inspect());
  const Turn turn = [](const std::string& text) { return ask_parent(turn_mark + text); };
  return result_text(session.measure(*scenario, size, undecided, manner.empty() ? Turn() : turn));
}

}  // namespace umgate
