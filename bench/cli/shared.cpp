#include "cli/shared.hpp"

#include <algorithm>

#include <umgate/error.hpp>

#include "cli/console.hpp"
#include "report/ci/json_printer.hpp"
#include "report/text/text_printer.hpp"
#include "support/dates.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

constexpr std::size_t least_size = 4096;
constexpr double longest_wait = 86400;

std::size_t size_in(const std::string& option, const std::string& text) {
  try {
    return parse_size(text);
  } catch (const InputError& failure) {
    throw InputError("--" + option + ": " + failure.what());
  }
}

}  // namespace

Settings settings_from(const Arguments& arguments) {
  Settings settings;
  settings.device = arguments.text("device", settings.device);
  settings.size = sizes_from(arguments).front();
  if (arguments.has("managed-limit")) {
    settings.managed_limit = size_in("managed-limit", arguments.text("managed-limit"));
  }
  settings.strict = arguments.has("strict");
  settings.time_limited = arguments.has("time-limited");
  settings.allow_oversubscription = arguments.has("allow-oversubscription");
  settings.hold = !arguments.has("no-hold");
  settings.least_rounds = arguments.count("rounds", least_samples, least_samples, 10000);
  settings.max_time = arguments.number("max-time", settings.max_time, 0, longest_wait);
  settings.wait = arguments.number("wait", settings.wait, 0, longest_wait);
  return settings;
}

Policy policy_from(const Arguments& arguments) {
  return {arguments.has("strict"),   arguments.list("require", ", "), arguments.text("gpu"),
          arguments.text("machine"), sizes_from(arguments).front(),   timestamp()};
}

Thresholds thresholds_from(const Arguments& arguments) {
  std::vector<fs::path> paths;
  // A variable cannot be repeated, so it separates paths by colons. A path may hold one too.
  const auto whole = arguments.list("thresholds");
  const bool exist = std::ranges::all_of(whole, [](auto& path) { return fs::exists(path); });
  for (const auto& path : exist ? whole : arguments.list("thresholds", ":"))
    paths.emplace_back(path);
  return {paths, arguments.shipped_thresholds()};
}

Judge judge_from(const Arguments& arguments) {
  return {catalog(), thresholds_from(arguments), policy_from(arguments)};
}

Judge uncalibrated_judge_from(const Arguments& arguments) {
  Thresholds thresholds = thresholds_from(arguments);
  thresholds.ignore_calibrations();
  Policy policy = policy_from(arguments);
  std::erase(policy.require, "calibration");
  return {catalog(), std::move(thresholds), std::move(policy)};
}

std::vector<std::size_t> sizes_from(const Arguments& arguments) {
  std::vector<std::size_t> sizes;
  for (const auto& text : arguments.list("size", ",")) {
    const std::size_t size = size_in("size", text) / sizeof(float) * sizeof(float);
    if (size < least_size) {
      throw InputError("--size: '" + text + "' is under the least size, " + size_text(least_size));
    }
    if (std::ranges::count(sizes, size) == 0) sizes.push_back(size);
  }
  if (sizes.empty()) sizes.push_back(default_size);
  return sizes;
}

fs::path results_folder(const Arguments& arguments) {
  return arguments.text("results", "umgate-results");
}

Option tolerance_option() {
  return {"tolerance", "FRACTION", "the least margin (default 0.02 to 0.10, by the kind of work)",
          false, true};
}

Option host_tolerance_option() {
  return {"host-tolerance", "FRACTION",
          "the least margin of ratios that follow the host's speed (default 0.15)", false, true};
}

Tolerance tolerance_from(const Arguments& arguments) {
  const Tolerance usual;
  return {arguments.has("tolerance") ? std::optional(arguments.number("tolerance", 0, 0.001, 0.99))
                                     : std::nullopt,
          arguments.number("host-tolerance", usual.host, 0, 10)};
}

Option ctest_option() { return {"ctest", "", "act as one test of the calling ctest's run"}; }

int exit_code_for(Verdict verdict, const Arguments& arguments) {
  const bool as_skip =
      verdict == Verdict::inconclusive && arguments.has("ctest") && !arguments.has("strict");
  return exit_code(as_skip ? Verdict::skipped : verdict);
}

std::vector<JudgedRun> judge_operands(const Judge& judge, const Arguments& arguments) {
  if (arguments.operands().empty()) throw InputError("name at least one result file or folder");
  return judge_stored(judge, {arguments.operands().begin(), arguments.operands().end()});
}

void print_runs(const std::vector<JudgedRun>& runs, const Arguments& arguments) {
  print(arguments.format() == "json" ? runs_json(runs) : runs_text(runs, use_colour()));
}

}  // namespace umgate
