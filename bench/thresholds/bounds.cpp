#include "thresholds/bounds.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>
#include <utility>

#include "support/sizes.hpp"

namespace umgate {
namespace {

bool has_ended(const Bound& bound, const std::string& date) {
  return bound.consent() != nullptr && !bound.consent()->holds_on(date);
}

// Why the bound cannot judge this scenario at this size, or nothing.
std::string misfit(const Bound& bound, const Declaration& scenario, const std::string& date) {
  const std::string file = bound.file.filename().string();
  if (has_ended(bound, date)) {
    return "the acceptance of " + bound.id + " ended on " + bound.consent()->until;
  }
  if (bound.baseline() != nullptr && bound.baseline()->revision != scenario.revision) {
    return file + " is of another revision of " + scenario.name + ": calibrate again";
  }
  return "";
}

void apply_acceptance(const Bound& accepted, std::vector<Bound>& bounds) {
  std::erase_if(bounds, [&](const Bound& bound) {
    if (bound.is<Accepted>()) return bound.baseline()->date < accepted.baseline()->date;
    return bound.is<Calibrated>() && bound.baseline()->date <= accepted.baseline()->date;
  });
  for (Bound& bound : bounds) {
    auto* limit = std::get_if<Limit>(&bound.kind);
    if (limit == nullptr) continue;
    const Range allowed = range_around(accepted.baseline()->median.ratio, margin_factor(accepted));
    auto& [min, max] = limit->range;
    if (min) min = std::min(*min, allowed.min.value());
    if (max) max = std::max(*max, allowed.max.value());
  }
}

}  // namespace

// Brackets and question marks are common in the names of benchmarks, and stand for themselves.
bool BenchmarkRule::matches(const std::string& name) const {
  std::string escaped;
  for (const char c : pattern) {
    if (c == '[' || c == '?' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return fnmatch(escaped.c_str(), name.c_str(), 0) == 0;
}

Bounds::Match Bounds::find(const std::string& id, const Declaration& scenario, std::size_t size,
                           const std::optional<EntryPair>& entries) const {
  Match match;
  // A limit that someone wrote into a calibration must not hide the one that applies without it.
  bool have_limit = false;
  for (const auto& file : files) {
    for (const Bound& bound : file->bounds) {
      if (bound.id != id || bound.excuses_absence() || (have_limit && !file->calibration)) continue;
      // An entry with other names is another ratio under the same name.
      if (bound.entries != entries && !bound.is<Waiver>()) continue;
      if (const auto why = misfit(bound, scenario, date); !why.empty()) {
        match.set_aside = why;
      } else if (scenario.sized && !same_size(bound.size, size)) {
        match.other_size |= !bound.is<Waiver>();
        if (match.set_aside.empty()) {
          match.set_aside = "the bounds of " + file->path.filename().string() +
                            " hold for a size of " + size_text(bound.size) +
                            ", so they do not judge " + size_text(size);
        }
      } else if (bound.is<Waiver>()) {
        return {{}, bound, "", false};
      } else {
        have_limit |= !file->calibration;
        if (bound.is<Accepted>() &&
            (!match.consent || match.consent->baseline()->date < bound.baseline()->date)) {
          match.consent = bound;
        }
        match.bounds.push_back(bound);
        if (auto first = first_bound(bound)) match.bounds.push_back(std::move(*first));
      }
    }
  }
  if (match.consent) apply_acceptance(*match.consent, match.bounds);
  if (limits_only) std::erase_if(match.bounds, [](auto& one) { return one.baseline(); });
  std::ranges::stable_partition(match.bounds,
                                [](auto& bound) { return bound.baseline() != nullptr; });
  return match;
}

const Bound* Bounds::waiver(const std::string& id) const {
  bool have_limit = false;
  for (const auto& file : files) {
    for (const Bound& bound : file->bounds) {
      if (bound.id != id || (!file->calibration && std::exchange(have_limit, true))) continue;
      if (bound.is<Waiver>() && !has_ended(bound, date)) return &bound;
    }
  }
  return nullptr;
}

BenchmarkRule Bounds::rule_for(const std::string& benchmark) const {
  for (const auto& file : files) {
    for (const BenchmarkRule& rule : file->benchmarks) {
      if (rule.matches(benchmark)) return rule;
    }
  }
  return {};
}

std::vector<std::string> Bounds::unused_rules(const std::vector<std::string>& benchmarks) const {
  std::vector<std::string> unused;
  for (const auto& file : files) {
    for (const BenchmarkRule& rule : file->benchmarks) {
      if (std::ranges::any_of(benchmarks, [&](auto& name) { return rule.matches(name); })) continue;
      unused.push_back(fmt::format("{}:{} was not used: no benchmark matches '{}'",
                                   rule.file.string(), rule.line, rule.pattern));
    }
  }
  return unused;
}

std::vector<const Bound*> Bounds::listed() const {
  std::vector<const Bound*> found;
  std::set<std::string> limited;
  for (const auto& file : files) {
    for (const Bound& bound : file->bounds) {
      if (file->calibration || limited.insert(bound.id).second) found.push_back(&bound);
    }
  }
  return found;
}

std::vector<const ThresholdFile*> Bounds::calibrations() const {
  std::vector<const ThresholdFile*> found;
  for (const auto& file : files) {
    if (file->calibration && !limits_only) found.push_back(file.get());
  }
  return found;
}

}  // namespace umgate
