#include "cli/common_options.hpp"

#include <algorithm>

#include <umgate/error.hpp>

#include "support/sizes.hpp"

namespace umgate {
namespace {

constexpr std::size_t least_size = 4096;
constexpr double one_day = 86400;

std::size_t size_in(const std::string& option, const std::string& text) {
  try {
    return parse_size(text);
  } catch (const InputError& failure) {
    throw InputError("--" + option + ": " + failure.what());
  }
}

void add_sizes(std::vector<std::size_t>& sizes, const std::string& list) {
  for (const auto& text : split_list(list, ",")) {
    const std::size_t size = size_in("size", text) / sizeof(float) * sizeof(float);
    if (size < least_size) {
      throw InputError("--size: '" + text + "' is under the least size, " + size_text(least_size));
    }
    if (std::ranges::count(sizes, size) == 0) sizes.push_back(size);
  }
}

// A variable cannot be repeated, so it separates paths by colons. A path may hold a colon too.
void add_paths(std::vector<fs::path>& paths, const std::string& list) {
  std::error_code unreadable;
  for (const auto& path : split_list(list, fs::exists(list, unreadable) ? "" : ":")) {
    paths.emplace_back(path);
  }
}

void bind_judging(OptionList& list, CommonOptions& options) {
  list.add({"thresholds", "FILE|DIR", "a file to apply as it is, or a folder to search; repeatable",
            [&](const std::string& word) { add_paths(options.thresholds, word); }, true});
  list.flag("strict", options.strict,
            "no GPU, an inconclusive test and what is no longer measured are red");
  list.list("require", "LIST", options.require,
            "fail unless these groups, or a calibration, judged something", ", ");
  list.fraction("must-catch", options.must_catch, {0.001, 0.99},
                "a row that could miss a loss this large, as 10% or 0.1, is inconclusive")
      .value_name = "LOSS";
  list.text("gpu", "NAME", options.gpu, "the GPU's name, for results that give none");
  list.text("machine", "NAME", options.machine,
            "key calibrations by this name and the GPU's, not by UUID");
  list.flag("rejudge", options.rejudge,
            "judge stored runs by today's thresholds, not by the verdict that they kept");
  list.flag("verbose", options.verbose, "print every ratio and note, not only the answer");
  list.flag("anonymous", options.anonymous, "leave out what identifies the machine");
}

void bind_measuring(OptionList& list, CommonOptions& options) {
  Settings& settings = options.settings;
  list.text("device", "GPU", settings.device, "CUDA ordinal, UUID or PCI address");
  list.text("results", "DIR", options.results, "where run folders go");
  list.add(
      {"size", "LIST",
       "bytes a buffer, as 4MiB, also of results that give none; a list makes a sweep (default " +
           size_text(default_size) + ")",
       [&](const std::string& word) { add_sizes(options.sizes, word); }, true});
  list.add(
      {"managed-limit", "SIZE", "most managed memory to hold; 0 for none (default: half of free)",
       [&](const std::string& word) { settings.managed_limit = size_in("managed-limit", word); }});
  list.flag("time-limited", settings.time_limited,
            "time what can be timed where concurrentManagedAccess is 0");
  list.flag("allow-oversubscription", settings.allow_oversubscription,
            "run the scenario that fills the GPU; it can hang a card");
  list.count("rounds", settings.least_rounds, {least_samples, 10000},
             "the fewest rounds in a process");
  list.number("max-time", "SECONDS", settings.max_time, {0, one_day},
              "stop adding rounds to an undecided process");
  list.number("patience", "SECONDS", options.patience, {0, one_day},
              "how long a whole run may go on measuring what a busy host leaves undecided");
  list.number("wait", "SECONDS", settings.wait, {0, one_day}, "how long to wait for a busy GPU");
  list.number("timeout", "SECONDS", options.timeout, {0.1, one_day},
              "kill a process that spends this long on one scenario or turn");
  list.add({"no-hold", "", "never hold the stream: for sanitizers and debuggers, not for verdicts",
            [&](const std::string&) { settings.hold = false; }});
}

}  // namespace

OptionList common_option_list(CommonOptions& options) {
  OptionList bound;
  bind_judging(bound, options);
  bind_measuring(bound, options);
  OptionList list;
  for (const Option& option : bound.options()) list.add(option).from_environment = true;
  return list;
}

void complete(CommonOptions& options) {
  if (options.sizes.empty()) options.sizes.push_back(default_size);
  options.settings.size = options.sizes.front();
  options.settings.strict = options.strict;
}

}  // namespace umgate
