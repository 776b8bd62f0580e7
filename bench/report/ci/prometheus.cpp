#include "report/ci/prometheus.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include <map>
#include <optional>

#include "report/labels.hpp"
#include "report/scope.hpp"
#include "report/text/terminal.hpp"
#include "support/dates.hpp"

namespace umgate {
namespace {

struct Gauge {
  const char* name;
  const char* help;
};

constexpr Gauge status_gauge{
    "umgate_status",
    "The gate's exit code: 0 pass, 1 fail, 2 nothing judged, 3 error, 4 inconclusive, 77 skip."};
constexpr Gauge history_gauge{"umgate_history_status",
                              "The same for the worst run of a history, as --gate gives it."};
constexpr Gauge calibrated_gauge{"umgate_calibration_timestamp_seconds",
                                 "When the machine was last calibrated."};
constexpr Gauge blunt_gauge{"umgate_ratio_could_miss",
                            "The loss that would still have passed, as a fraction."};
constexpr Gauge time_gauge{"umgate_run_timestamp_seconds", "When the run started."};
constexpr Gauge info_gauge{"umgate_run_info", "The run's verdict and versions, as labels."};
constexpr Gauge group_gauge{"umgate_group_judged", "Whether any ratio of the group was judged."};
constexpr Gauge consent_gauge{"umgate_consent_info", "An acceptance that is in force."};
constexpr Gauge ratio_gauge{"umgate_ratio", "The median of one arm's time over another's."};
constexpr Gauge ratio_status_gauge{"umgate_ratio_status", "The exit code of the ratio's verdict."};
constexpr Gauge min_gauge{"umgate_ratio_lower_bound", "The least value that passes."};
constexpr Gauge max_gauge{"umgate_ratio_upper_bound", "The greatest value that passes."};
constexpr Gauge wide_gauge{"umgate_ratio_margin_wide",
                           "Whether its margin is too wide to gate much."};
constexpr Gauge seconds_gauge{"umgate_arm_seconds", "The median time of an arm."};
constexpr Gauge rate_gauge{"umgate_arm_bytes_per_second", "The median bandwidth of an arm."};

std::string label(const char* name, std::string_view value) {
  std::string text = inert(value);
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "\"", "\\\"");
  return fmt::format(",{}=\"{}\"", name, text);
}

// The collector refuses a whole file in which a series stands twice, or a gauge is split in two.
class Exposition {
 public:
  // `labels` are those of `label`, one after another.
  void add(const Gauge& gauge, const std::string& labels, double value) {
    Family& family = families_[gauge.name];
    family.help = gauge.help;
    family.series.try_emplace(labels.substr(1), value);
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (const auto& [name, family] : families_) {
      all += fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, family.help);
      for (const auto& [labels, value] : family.series) {
        all += fmt::format("{}{{{}}} {}\n", name, labels, value);
      }
    }
    return all;
  }

 private:
  struct Family {
    const char* help = "";
    std::map<std::string, double> series;
  };
  std::map<std::string_view, Family> families_;
};

void add_ratio_gauges(Exposition& gauges, const std::string& scenario, const JudgedRatio& ratio) {
  const std::string labels = scenario + label("ratio", ratio.id);
  gauges.add(ratio_gauge, labels, ratio.estimate.value);
  gauges.add(ratio_status_gauge, labels, exit_code(ratio.verdict));
  const Range range = ratio.bound ? ratio.bound->range() : Range();
  if (range.min) gauges.add(min_gauge, labels, *range.min);
  if (range.max) gauges.add(max_gauge, labels, *range.max);
  if (ratio.could_miss) gauges.add(blunt_gauge, labels, *ratio.could_miss);
  if (ratio.margin) gauges.add(wide_gauge, labels, has_wide_margin(ratio) ? 1 : 0);
  for (const JudgedArm* arm : {&ratio.numerator, &ratio.denominator}) {
    const std::string of_arm = scenario + label("arm", arm->name);
    gauges.add(seconds_gauge, of_arm, arm->seconds.value);
    if (arm->bytes > 0) gauges.add(rate_gauge, of_arm, arm->bytes / arm->seconds.value);
  }
}

double status_of(Verdict verdict) {
  return verdict == Verdict::reported ? exit_bad_input : exit_code(verdict);
}

void add_run_gauges(Exposition& gauges, const Report& report, std::size_t index) {
  const JudgedRun& run = report.runs[index];
  // With the UUID, the files of one machine's GPUs can lie side by side. With the mark, simulated
  // figures never continue a real series.
  const std::string machine = label("machine", machine_name_of(report, index)) +
                              label("uuid", value_of(run.facts, fact::gpu_uuid)) +
                              (run.simulated ? label("simulated", "true") : "");
  gauges.add(status_gauge, machine, status_of(run.verdict));
  if (report.kind == Report::Kind::history) {
    gauges.add(history_gauge, machine, status_of(report.verdict));
  }
  if (const auto made = seconds_of(report.lives[index - report.first_current()].calibrated)) {
    gauges.add(calibrated_gauge, machine, *made);
  }
  gauges.add(info_gauge,
             machine + label("verdict", name_of(run.verdict)) +
                 label("gpu", stated(run.facts, fact::gpu_name)) +
                 label("driver", driver_name(run.facts)) +
                 label("toolkit", stated(run.facts, fact::toolkit)),
             1);
  if (const auto start = seconds_of(run.date)) gauges.add(time_gauge, machine, *start);
  for (const auto& group : run.coverage.unjudged_groups) {
    gauges.add(group_gauge, machine + label("group", group), 0);
  }
  for (const Bound& bound : run.coverage.consents) {
    gauges.add(consent_gauge,
               machine + label("name", bound.id) +
                   label("kind", bound.is<Waiver>() ? "waived" : "accepted") +
                   label("reason", bound.consent()->reason) +
                   label("until", bound.consent()->until),
               1);
  }
  for (const auto& scenario : run.scenarios) {
    const std::string labels = machine + label("scenario", scenario.name) +
                               label("size", scenario.sized ? std::to_string(scenario.size) : "");
    for (const auto& ratio : scenario.ratios) {
      if (ratio.measured()) add_ratio_gauges(gauges, labels, ratio);
      if (!judged_nothing(ratio.verdict)) {
        gauges.add(group_gauge, machine + label("group", scenario.group), 1);
      }
    }
  }
}

}  // namespace

std::string report_prometheus(const Report& report, const View& /*view*/) {
  Exposition gauges;
  for (const auto& name : report.silent) {
    gauges.add(status_gauge, label("machine", name), exit_code(Verdict::error));
  }
  for (std::size_t index = report.first_current(); index < report.runs.size(); ++index) {
    add_run_gauges(gauges, report, index);
  }
  return (report.simulated ? fmt::format("# {}\n", simulated_mark) : "") + gauges.text();
}

}  // namespace umgate
