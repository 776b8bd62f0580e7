// Replays a recorded series of unchanged runs through the judge, as if each were measured live.
//
// Each stretch of seven runs calibrates in turn. A gate then starts at every run of the series, and
// each process that it asks for is the next one that was recorded. The series is played as a loop,
// so a gate that starts near its end can still wait. docs/accuracy.md gives the results.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <iomanip>
#include <map>
#include <sstream>

#include <umgate/error.hpp>

#include "judge/calibration.hpp"
#include "judge/judge.hpp"
#include "results/run_finder.hpp"

namespace umgate {
namespace {

constexpr double patience = 180;

// One process of one scenario, with the second of the series at which it was recorded.
struct Recording {
  double second;
  Attempt attempt;
};

struct Series {
  std::vector<Run> runs;
  std::vector<double> starts;
  double length = 0;
  std::map<std::string, std::vector<Recording>> by_scenario;
};

// Makes one arm of one scenario take longer by a factor.
struct Slowdown {
  std::string scenario;
  std::string arm;
  double factor = 1;
};

double seconds_of(const std::string& date) {
  std::tm parts{};
  double seconds = 0;
  std::istringstream(date) >> std::get_time(&parts, "%Y-%m-%dT%H:%M:") >> seconds;
  return static_cast<double>(timegm(&parts)) + seconds;
}

Attempt only_process(Attempt attempt, std::size_t process) {
  attempt.processes = {attempt.processes.at(process)};
  attempt.processes.front().waited = 0;
  attempt.patience = patience;
  std::erase_if(attempt.samples, [&](const Sample& sample) { return sample.process != process; });
  for (Sample& sample : attempt.samples) sample.process = 0;
  return attempt;
}

// Some recordings have more rounds than a process takes unless it is confirming a miss.
bool is_extra(const Sample& sample) { return sample.round >= least_samples; }

// Old recordings are judged by today's declarations of the ratios that they hold.
void redeclare(Attempt& attempt) {
  const Declaration* today = find_scenario(catalog(), attempt.scenario.name);
  if (today == nullptr) return;
  for (RatioDeclaration& ratio : attempt.scenario.ratios) {
    const auto same = std::ranges::find(today->ratios, ratio.id(), &RatioDeclaration::id);
    if (same != today->ratios.end()) ratio = *same;
  }
}

Series read_series(const fs::path& folder) {
  Series series;
  for_each_run(
      {folder}, [](const std::string&) { return false; },
      [&](Run&& run) {
        std::erase_if(run.attempts, [](auto& one) { return one.status != Status::complete; });
        std::ranges::for_each(run.attempts, redeclare);
        run.inspections.clear();
        if (!run.attempts.empty()) series.runs.push_back(std::move(run));
      });
  const auto start_of = [](const Run& run) {
    return seconds_of(std::ranges::min(run.attempts, {}, &Attempt::date).date);
  };
  std::ranges::sort(series.runs, {}, start_of);
  // Another toolkit's runs are another series.
  const auto toolkit = [](const Run& run) {
    return value_of(run.attempts.front().facts, fact::toolkit);
  };
  for (Run& run : series.runs) {
    for (Attempt& attempt : run.attempts) attempt.facts[fact::toolkit] = toolkit(series.runs[0]);
  }
  if (series.runs.size() <= usual_runs) throw InputError(folder.string() + ": too few runs");
  for (const Run& run : series.runs) {
    const double start = series.starts.emplace_back(start_of(run) - start_of(series.runs.front()));
    for (const Attempt& attempt : run.attempts) {
      for (std::size_t process = 0; process < attempt.processes.size(); ++process) {
        series.by_scenario[attempt.scenario.name].push_back(
            {start, only_process(attempt, process)});
      }
    }
  }
  const auto count = static_cast<double>(series.runs.size());
  series.length = series.starts.back() * count / (count - 1);
  return series;
}

// Calibrates as `umgate calibrate` does, with more runs while the host is unsteady.
ThresholdFile calibration_of(const Series& series, const Judge& judge, std::size_t first) {
  const double seconds_a_run = series.length / static_cast<double>(series.runs.size());
  const auto most = usual_runs + static_cast<std::size_t>(patience / seconds_a_run);
  std::vector<JudgedRun> runs;
  do {
    Run run = series.runs[(first + runs.size()) % series.runs.size()];
    for (Attempt& attempt : run.attempts) {
      std::erase_if(attempt.samples, is_extra);
    }
    runs.push_back(judge.judge(run));
  } while (runs.size() < usual_runs || (runs.size() < most && !unsteady_ratios(runs, {}).empty()));
  return calibrate(runs, {}, "2000-01-01");
}

// Measures one scenario from `start` until the judge is done. `waited` is the run's, and grows.
Attempt replay_attempt(const Series& series, const Judge& judge, const Slowdown& slowdown,
                       double start, double& waited) {
  const auto& recordings = series.by_scenario.at(slowdown.scenario);
  const auto second_of = [&](std::size_t place) {
    const std::size_t loops = place / recordings.size();
    return recordings[place % recordings.size()].second +
           static_cast<double>(loops) * series.length;
  };
  std::size_t place = 0;
  while (second_of(place) < start + waited) ++place;
  Attempt attempt = recordings[place % recordings.size()].attempt;
  attempt.processes.clear();
  attempt.samples.clear();
  NextStep::Kind step = NextStep::done;
  for (double pause = 0;; ++place) {
    const Attempt& next = recordings[place % recordings.size()].attempt;
    for (Sample sample : next.samples) {
      if (step != NextStep::confirm && is_extra(sample)) continue;
      sample.process = attempt.processes.size();
      if (sample.name == slowdown.scenario + ":" + slowdown.arm) sample.seconds *= slowdown.factor;
      attempt.samples.push_back(std::move(sample));
    }
    attempt.processes.push_back(next.processes.front());
    attempt.processes.back().waited = pause;
    step = judge.next_step(attempt).kind;
    pause = step == NextStep::wait ? std::max(1.0, second_of(place + 1) - second_of(place)) : 0;
    if (step == NextStep::done || waited + pause > patience) return attempt;
    waited += pause;
  }
}

void print_unchanged(const Series& series, const Judge& judge) {
  std::map<Verdict, int, GravestFirst> verdicts;
  std::map<std::string, int> culprits;
  std::vector<double> waits;
  for (const double start : series.starts) {
    Run run;
    double waited = 0;
    for (const auto& [name, recordings] : series.by_scenario) {
      run.attempts.push_back(replay_attempt(series, judge, {name, ""}, start, waited));
    }
    const JudgedRun judged = judge.judge(run);
    ++verdicts[judged.verdict];
    waits.push_back(waited);
    for (const auto& scenario : judged.scenarios) {
      for (const auto& ratio : scenario.ratios) {
        if (needs_attention(ratio.verdict))
          ++culprits[fmt::format("{}: {}", ratio.id, name_of(ratio.verdict))];
      }
    }
  }
  fmt::print("  unchanged, from each of {} runs:", series.starts.size());
  for (const auto& [verdict, count] : verdicts) fmt::print(" {} {};", count, name_of(verdict));
  fmt::print(" waited {:.0f} s in the median, {:.0f} s at most\n", median(waits),
             std::ranges::max(waits));
  for (const auto& [text, count] : culprits) fmt::print("    {} in {}\n", text, count);
}

// The least slowdown, in whole percent, that is caught from 19 starting points in 20.
int least_loss(const Series& series, const Judge& judge, Slowdown slowdown,
               bool (*is_caught)(Verdict)) {
  for (int percent = 1; percent < 100; ++percent) {
    slowdown.factor = 1 + percent / 100.0;
    std::size_t missed = 0;
    for (const double start : series.starts) {
      double waited = 0;
      Run run;
      run.attempts = {replay_attempt(series, judge, slowdown, start, waited)};
      missed += is_caught(judge.judge(run).verdict) ? 0U : 1U;
      if (missed * 20 > series.starts.size()) break;
    }
    if (missed * 20 <= series.starts.size()) return percent;
  }
  return 100;
}

void replay(const fs::path& folder, bool losses) {
  const Series series = read_series(folder);
  const Policy policy{.strict = true};
  const Thresholds shipped({}, SHIPPED_THRESHOLDS);
  for (std::size_t first = 0; first + usual_runs <= series.runs.size(); first += usual_runs) {
    const ThresholdFile calibration = calibration_of(series, {catalog(), shipped, policy}, first);
    fmt::print("{}, calibrated from run {} of {}\n  margins:", folder.filename().string(),
               first + 1, series.runs.size());
    for (const Bound& bound : calibration.bounds)
      fmt::print(" {} {:.1f}%;", bound.id, 100 * (margin_factor(bound) - 1));
    fmt::print("\n");
    Thresholds thresholds = shipped;
    thresholds.add(calibration);
    const Judge judge(catalog(), thresholds, policy);
    print_unchanged(series, judge);
    if (!losses) continue;
    for (const char* arm : {"pinned-in", "explicit"}) {
      fmt::print("  {} fails a strict gate from {}% slower, and is red from {}%\n", arm,
                 least_loss(series, judge, {"link", arm}, needs_attention),
                 least_loss(series, judge, {"link", arm}, is_red));
    }
  }
}

}  // namespace
}  // namespace umgate

int main(int count, char** words) try {
  std::vector<std::string> folders(words + 1, words + count);
  const bool losses = std::erase(folders, "--no-losses") == 0;
  if (folders.empty()) throw umgate::InputError("usage: umgate-replay [--no-losses] FOLDER...");
  for (const auto& folder : folders) umgate::replay(folder, losses);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "umgate-replay: %s\n", failure.what());
  return 2;
}
