#include "recorded_host.hpp"

#include <algorithm>
#include <ctime>
#include <iomanip>
#include <sstream>
#include <utility>

#include <umgate/error.hpp>

#include "judge/calibration.hpp"
#include "results/run_finder.hpp"

namespace umgate {
namespace {

double seconds_of(const std::string& date) {
  std::tm parts{};
  double seconds = 0;
  std::istringstream(date) >> std::get_time(&parts, "%Y-%m-%dT%H:%M:") >> seconds;
  return static_cast<double>(timegm(&parts)) + seconds;
}

// The first process, under today's declarations of the ratios that it holds.
Attempt first_process(Attempt attempt) {
  attempt.processes.resize(1);
  std::erase_if(attempt.samples, [](const Sample& sample) { return sample.process > 0; });
  if (const Declaration* today = find_scenario(catalog(), attempt.scenario.name)) {
    for (RatioDeclaration& ratio : attempt.scenario.ratios) {
      const auto same = std::ranges::find(today->ratios, ratio.id(), &RatioDeclaration::id);
      if (same != today->ratios.end()) ratio = *same;
    }
  }
  // Builds with two toolkits take turns in some recordings.
  attempt.facts.erase(fact::toolkit);
  return attempt;
}

Attempt unmeasured(Attempt attempt) {
  attempt.processes.clear();
  attempt.samples.clear();
  return attempt;
}

}  // namespace

Injection slower(std::vector<std::string> entries, double factor) {
  return [entries = std::move(entries), factor](Sample& sample) {
    if (std::ranges::count(entries, sample.name) > 0) sample.seconds *= factor;
  };
}

RecordedHost::RecordedHost(const fs::path& folder) {
  std::map<double, Recording> by_start;
  for_each_run(
      {folder}, [](const std::string&) { return false; },
      [&](Run&& run) {
        std::erase_if(run.attempts, [](auto& one) { return one.status != Status::complete; });
        if (run.attempts.empty()) return;
        const std::string start = std::ranges::min(run.attempts, {}, &Attempt::date).date;
        for (const Attempt& attempt : run.attempts) {
          by_start[seconds_of(start)].attempts[attempt.scenario.name] = first_process(attempt);
        }
      });
  if (by_start.size() <= usual_runs) throw InputError(folder.string() + ": too few runs");
  double previous = 0;
  for (auto& [start, recording] : by_start) {
    if (!runs_.empty()) runs_.back().seconds = start - previous;
    runs_.push_back(std::move(recording));
    previous = start;
  }
  runs_.back().seconds = length() / static_cast<double>(size() - 1);
}

RecordedHost RecordedHost::without(std::size_t first, std::size_t count) const {
  RecordedHost rest;
  for (std::size_t place = 0; place < size(); ++place) {
    if (place < first || place >= first + count) rest.runs_.push_back(runs_[place]);
  }
  return rest;
}

RecordedHost RecordedHost::with_rounds(std::size_t rounds) const {
  RecordedHost longer = *this;
  for (Recording& recording : longer.runs_) {
    for (auto& [name, attempt] : recording.attempts) {
      const std::size_t recorded = attempt.samples.back().round + 1;
      for (std::size_t place = 0; attempt.samples[place].round + recorded < rounds; ++place) {
        Sample again = attempt.samples[place];
        again.round += recorded;
        attempt.samples.push_back(std::move(again));
      }
    }
  }
  return longer;
}

double RecordedHost::length() const {
  double seconds = 0;
  for (const Recording& recording : runs_) seconds += recording.seconds;
  return seconds;
}

// A first process takes the fewest rounds unless the judge wants more. A later one takes many.
void RecordedHost::add_process(Attempt& attempt, std::size_t place, const Judge& judge,
                               const Injection& inject) const {
  const Attempt& recorded = runs_[place % size()].attempts.at(attempt.scenario.name);
  const std::size_t process = attempt.processes.size();
  attempt.processes.push_back(recorded.processes.front());
  for (const bool extra : {false, true}) {
    if (extra && process == 0 && judge.arms_for_next_round(attempt).empty()) break;
    for (Sample sample : recorded.samples) {
      if ((sample.round >= least_samples) != extra) continue;
      sample.process = process;
      if (inject) inject(sample);
      attempt.samples.push_back(std::move(sample));
    }
  }
}

Run RecordedHost::run(std::size_t place, const Judge& judge, const Injection& inject) const {
  Run run;
  for (const auto& [name, recorded] : runs_[place % size()].attempts) {
    add_process(run.attempts.emplace_back(unmeasured(recorded)), place, judge, inject);
  }
  return run;
}

Run RecordedHost::gate(std::size_t start, const Judge& judge, const std::string& only,
                       const Injection& inject) const {
  Run run;
  double waited = 0;
  // The scenarios come one after the other and share the patience, as they do under ctest.
  for (const auto& [name, recorded] : runs_.at(start).attempts) {
    if (!only.empty() && name != only) continue;
    Attempt& attempt = run.attempts.emplace_back(unmeasured(recorded));
    double pause = 0;
    for (std::size_t place = start;; ++place) {
      add_process(attempt, place, judge, inject);
      attempt.processes.back().waited = pause;
      const NextStep::Kind step = judge.next_step(attempt).kind;
      pause = step == NextStep::wait ? std::max(1.0, runs_[place % size()].seconds) : 0;
      if (step == NextStep::done || waited + pause > patience) break;
      waited += pause;
      if (pause > 0) start = place + 1;
    }
  }
  return run;
}

}  // namespace umgate
