// Measures how often the judge is wrong on recorded hosts. It prints one line of JSON for each
// folder of unchanged runs. docs/accuracy.md has the method and the results.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <umgate/error.hpp>

#include "judge/comparison.hpp"
#include "recorded_host.hpp"

namespace umgate {
namespace {

using Json = nlohmann::ordered_json;

const Policy strict{.strict = true};

const Thresholds& shipped() {
  static const Thresholds thresholds({}, SHIPPED_THRESHOLDS);
  return thresholds;
}

const Judge& uncalibrated() {
  static const Judge judge(catalog(), shipped(), strict);
  return judge;
}

// A judge with a calibration on seven runs. With `patient`, it takes more while the host is
// unsteady, as `umgate calibrate` does.
Judge calibrated(const RecordedHost& host, std::size_t first, bool patient = false) {
  Thresholds thresholds = shipped();
  thresholds.ignore_calibrations();
  const Judge calibrating(catalog(), thresholds, strict);
  const auto more = static_cast<std::size_t>(RecordedHost::patience / host.seconds_a_run());
  std::vector<JudgedRun> runs;
  do {
    runs.push_back(calibrating.judge(host.run(first + runs.size(), calibrating)));
  } while (runs.size() < usual_runs ||
           (patient && runs.size() < usual_runs + more && !unsteady_ratios(runs, {}).empty()));
  ThresholdFile calibration = calibrate(runs, {}, "2000-01-01");
  calibration.path = "replayed.toml";
  thresholds = shipped();
  thresholds.add(std::move(calibration));
  return {catalog(), thresholds, strict};
}

void count(Json& counts, const std::string& key) { counts[key] = counts.value(key, 0) + 1; }

void count(Json& counts, Verdict verdict) { count(counts, std::string(name_of(verdict))); }

Verdict link_verdict(const RecordedHost& host, std::size_t start, const Judge& judge,
                     const Injection& inject) {
  return judge.judge(host.gate(start, judge, "link", inject)).verdict;
}

// A gate starts at every run. Each that passes gets a copy that is slower by 3 points more than the
// gate said that it could miss.
void add_unchanged(const RecordedHost& host, const Judge& judge, Json& figures) {
  for (std::size_t start = 0; start < host.size(); ++start) {
    const Run run = host.gate(start, judge);
    const JudgedRun judged = judge.judge(run);
    count(figures["unchanged"], judged.verdict);
    double waited = 0;
    for (const Attempt& attempt : run.attempts) {
      for (const Process& process : attempt.processes) waited += process.waited;
    }
    figures["waits"].push_back(waited);
    for (const auto& scenario : judged.scenarios) {
      for (const auto& ratio : scenario.ratios) {
        if (needs_attention(ratio.verdict)) count(figures["not_passed"], ratio.id);
        if (ratio.id != "pinned-in/link-floor" || !is_green(ratio.verdict)) continue;
        const auto loss = slower({"link:pinned-in"}, 1.03 + ratio.could_miss.value());
        count(figures["past_could_miss"], link_verdict(host, start, judge, loss));
      }
    }
  }
}

// The least slowdown of an arm, in whole percent, that is caught from 19 starting points in 20.
int least_loss(const RecordedHost& host, const Judge& judge, const std::string& arm,
               bool (*is_caught)(Verdict)) {
  const auto caught = [&](int percent) {
    const auto loss = slower({"link:" + arm}, 1 + percent / 100.0);
    std::size_t missed = 0;
    for (std::size_t start = 0; start < host.size() && missed * 20 <= host.size(); ++start) {
      missed += is_caught(link_verdict(host, start, judge, loss)) ? 0U : 1U;
    }
    return missed * 20 <= host.size();
  };
  int percent = 1;
  while (percent < 100 && !caught(percent)) ++percent;
  return percent;
}

// Each sample of the copy stalls for three times as long, with a chance of one in ten. A live
// process takes more rounds than any recording has, so the caller repeats them.
Json with_stalls(const RecordedHost& host, const Judge& judge) {
  Json verdicts = Json::object();
  std::mt19937 random(1);
  const Injection stall = [&](Sample& sample) {
    if (sample.name == "link:pinned-in" && random() % 10 == 0) sample.seconds *= 3;
  };
  for (std::size_t start = 0; start < host.size(); ++start) {
    count(verdicts, link_verdict(host, start, judge, stall));
  }
  return verdicts;
}

// The seven runs from `first` on, against the others from `begin` up to `end`.
Verdict compared(const RecordedHost& host, std::size_t first, std::size_t begin, std::size_t end,
                 const Injection& inject = {}) {
  std::vector<JudgedRun> before;
  std::vector<JudgedRun> after;
  for (std::size_t place = 0; place < host.size(); ++place) {
    const bool is_before = place >= first && place < first + usual_runs;
    if (!is_before && (place < begin || place >= end)) continue;
    (is_before ? before : after)
        .push_back(uncalibrated().judge(
            host.run(place, uncalibrated(), is_before ? Injection() : inject)));
  }
  return compare(before, after, {}, true).verdict;
}

Json replay(const fs::path& folder, bool least_losses) {
  const RecordedHost host(folder);
  Json figures = {{"host", folder.filename().string()}};
  for (const char* key :
       {"unchanged", "not_passed", "past_could_miss", "compared_unchanged", "compared_next_seven"})
    figures[key] = Json::object();
  for (std::size_t first = 0; first + usual_runs <= host.size(); first += usual_runs) {
    add_unchanged(host.without(first, usual_runs), calibrated(host, first), figures);
    count(figures["compared_unchanged"], compared(host, first, 0, host.size()));
  }
  for (std::size_t first = 0; first + 2 * usual_runs <= host.size(); ++first) {
    count(figures["compared_next_seven"], compared(host, first, first, first + 2 * usual_runs));
  }
  const auto waits = figures["waits"].get<std::vector<double>>();
  figures["waits"] = {{"median", static_cast<int>(median(waits))},
                      {"longest", static_cast<int>(std::ranges::max(waits))}};
  figures["compared_copies"] = name_of(
      compared(host, 0, 0, host.size(), slower({"link:pinned-in", "link:pinned-out"}, 1.1)));
  figures["compared_pageable"] = name_of(compared(
      host, 0, 0, host.size(), slower({"pageable:pageable-in", "pageable:pageable-out"}, 1.3)));

  const Judge judge = calibrated(host, 0, true);
  figures["stalls"] = with_stalls(host.with_rounds(50), judge);
  for (std::size_t start = 0; start < host.size(); ++start) {
    for (const auto& [arm, factor] : {std::pair("pinned-in", 1.3), {"explicit", 1.05}}) {
      Json& verdicts = figures[fmt::format("{} times {}", arm, factor)];
      if (verdicts.is_null()) verdicts = Json::object();
      count(verdicts,
            link_verdict(host, start, judge, slower({std::string("link:") + arm}, factor)));
    }
  }
  for (const char* arm : {"pinned-in", "explicit"}) {
    if (!least_losses) break;
    figures["least_loss"][arm] = {{"strict", least_loss(host, judge, arm, needs_attention)},
                                  {"red", least_loss(host, judge, arm, is_red)}};
  }
  return figures;
}

}  // namespace
}  // namespace umgate

int main(int count, char** words) try {
  std::vector<std::string> folders(words + 1, words + count);
  const bool losses = std::erase(folders, "--no-losses") == 0;
  if (folders.empty()) throw umgate::InputError("usage: umgate-replay [--no-losses] FOLDER...");
  for (const auto& folder : folders) {
    fmt::print("{}\n", umgate::replay(folder, losses).dump());
    std::fflush(stdout);
  }
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "umgate-replay: %s\n", failure.what());
  return 2;
}
