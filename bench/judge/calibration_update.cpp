#include "judge/calibration_update.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <umgate/error.hpp>

#include "judge/calibration.hpp"
#include "judge/coverage.hpp"
#include "judge/drift.hpp"
#include "judge/standing.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

// One run says nothing of how the machine varies, so a ratio with no calibration gets a wide
// margin.
constexpr double margin_of_one_run = 0.25;

std::pair<const JudgedScenario*, const JudgedRatio*> locate(const JudgedRun& run,
                                                            const std::string& id) {
  std::pair<const JudgedScenario*, const JudgedRatio*> found;
  for (const auto& scenario : run.scenarios) {
    const auto ratio = std::ranges::find(scenario.ratios, id, &JudgedRatio::id);
    if (ratio == scenario.ratios.end() || !ratio->measured()) continue;
    if (found.second == nullptr || outweighs(ratio->verdict, found.second->verdict))
      found = {&scenario, &*ratio};
  }
  return found;
}

// One of the runs must have measured it.
const JudgedRatio& measured_in(const std::vector<JudgedRun>& runs, const std::string& id) {
  const auto run = std::ranges::find_if(runs, [&](auto& one) { return locate(one, id).second; });
  return *locate(*run, id).second;
}

// Whether the bound's scenario ran, and has no such ratio to calibrate any more.
bool is_retired(const Bound& bound, const JudgedRun& run) {
  const auto scenario =
      std::ranges::find(run.scenarios, bound.baseline()->scenario, &JudgedScenario::name);
  if (bound.entries || scenario == run.scenarios.end() || scenario->ratios.empty() ||
      scenario->by_choice) {
    return false;
  }
  const auto ratio = std::ranges::find(scenario->ratios, bound.id, &JudgedRatio::id);
  return ratio == scenario->ratios.end() ||
         (!ratio->calibrated && run.bounds.waiver(bound.id) == nullptr);
}

// Whether some run would come near a limit, or break it, but for the acceptance.
bool lifts_a_limit(const Bound& accepted, const std::vector<JudgedRun>& runs) {
  return std::ranges::any_of(runs, [&](const JudgedRun& run) {
    const JudgedRatio* ratio = locate(run, accepted.id).second;
    if (ratio == nullptr) return false;
    const Range near = range_around(ratio->estimate.value, margin_factor(accepted));
    return std::ranges::any_of(run.bounds.listed(), [&](const Bound* limit) {
      return limit->id == accepted.id && limit->is<Limit>() &&
             !(limit->range().holds(*near.min) && limit->range().holds(*near.max));
    });
  });
}

// The file will describe the host as it is now. If its kernel or its settings have changed since
// this bound was set, slower memory may be their doing, and must not pass for a busy host.
Bound without_host_latency(Bound bound) {
  if (auto* calibrated = std::get_if<Calibrated>(&bound.kind))
    calibrated->baseline.memory_latency = 0;
  if (auto* accepted = std::get_if<Accepted>(&bound.kind)) accepted->baseline.memory_latency = 0;
  return bound;
}

std::vector<std::string> change_texts(const Facts& before, const Facts& after) {
  std::vector<std::string> texts;
  for (const auto& [key, was, now] : changes(before, after)) {
    texts.push_back(fmt::format("{} from {} to {}", key, was, now));
  }
  return texts;
}

void keep_capabilities(const ThresholdFile& old, UpdatedCalibration& merged) {
  Facts& facts = merged.file.calibration.value().facts;
  for (const auto& key : capabilities_in(old.calibration.value().facts)) {
    if (value_of(facts, key) == "1") continue;
    const bool waived = std::ranges::count(old.bounds, key, &Bound::id) > 0;
    if (facts.contains(key) && !waived) {
      merged.notes.push_back(key +
                             " was on and is off; runs fail until it is back or `umgate accept` "
                             "accepts the loss");
    }
    facts[key] = "1";
  }
}

// The level that most of the ratio's processes had.
Baseline baseline_of(const JudgedScenario& scenario, const JudgedRatio& ratio) {
  std::vector<JudgedRatio> processes;
  for (const Measurement& process : ratio.processes) {
    if (process.disturbances.empty())
      static_cast<Measurement&>(processes.emplace_back(ratio)) = process;
  }
  if (processes.empty()) processes.push_back(ratio);
  std::ranges::sort(processes, {}, [](const JudgedRatio& one) {
    return one.numerator.seconds.value * one.denominator.seconds.value;
  });
  const auto alone = [&](const JudgedRatio& one) {
    return *calibrated_bound(scenario, {&one}, {}).baseline();
  };
  Baseline baseline = alone(processes[processes.size() / 2]);
  // The few samples of one process can show far fewer stalls than the next will.
  for (const auto& one : processes) baseline.stalls = std::max(baseline.stalls, alone(one).stalls);
  return baseline;
}

Bound accepted_bound(const JudgedRun& run, const JudgedScenario& scenario, const JudgedRatio& ratio,
                     const Consent& consent, const std::string& date) {
  if (!ratio.disturbances.empty()) {
    throw InputError(fmt::format("{}: {} was measured while disturbed ({}); measure it again",
                                 run.path.string(), ratio.id, join(ratio.disturbances)));
  }
  Baseline baseline = baseline_of(scenario, ratio);
  baseline.date = date;
  // The machine varies as much as it did before the loss.
  if (const Baseline* before = ratio.bound ? ratio.bound->baseline() : nullptr) {
    baseline.numerator_spread = before->numerator_spread;
    baseline.denominator_spread = before->denominator_spread;
  }
  const double margin = ratio.margin.value_or(std::max(margin_of_one_run, least_margin(ratio, {})));
  return {ratio.id,
          Accepted{{range_around(baseline.centre().ratio, 1 + margin), baseline}, consent},
          ratio.entries, scenario.size};
}

// An earlier acceptance stays if it may apply again: after the day on which `next` ends, or once
// what `next` lets be absent is back. If the ratio did not fail, `next` only restates the newest
// one, perhaps to make it end sooner, and so takes its place.
void drop_superseded(std::vector<Bound>& bounds, const Bound& next, bool failed,
                     const std::string& date) {
  const auto is_earlier = [&](const Bound& bound) {
    return bound.id == next.id && bound.consent() != nullptr && !source_of(bound).empty();
  };
  std::erase_if(bounds, [&](const Bound& bound) {
    return is_earlier(bound) && (bound.is<Waiver>() || !bound.consent()->holds_on(date));
  });
  if (next.is<Waiver>()) return;
  const auto newest = std::find_if(bounds.rbegin(), bounds.rend(), is_earlier);
  if (!failed && newest != bounds.rend()) bounds.erase(std::next(newest).base());
  std::erase_if(bounds, [&](const Bound& bound) {
    return is_earlier(bound) && next.consent()->outlasts(*bound.consent());
  });
}

[[noreturn]] void refuse_name(const JudgedRun& run, const std::string& name) {
  std::vector<std::string> valid = run.lost;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      if (ratio.measured()) valid.push_back(ratio.id);
    }
  }
  throw InputError(run.path.string() + ": " + unknown_word("measured ratio", name, valid));
}

}  // namespace

std::string why_unrelated(const ThresholdFile& old, const ThresholdFile& fresh) {
  if (!old.calibration) return "is no calibration";
  const Calibration& was = *old.calibration;
  const Calibration& now = fresh.calibration.value();
  if (was.simulated != now.simulated) return was.simulated ? "is simulated" : "is not simulated";
  if (!calibration_fits(old, now.facts, now.simulated)) return "is of another GPU or pool";
  return same_size(old.size, fresh.size) ? "" : "holds for a size of " + size_text(old.size);
}

UpdatedCalibration merge_calibration(const ThresholdFile& old, ThresholdFile fresh,
                                     const std::vector<JudgedRun>& runs) {
  const std::string date = fresh.calibration.value().date;
  const Facts facts = fresh.calibration.value().facts;
  // A limit, a waiver or an acceptance that ends keeps the ratio from being calibrated.
  const auto is_held = [&](const std::string& id) {
    return std::ranges::any_of(old.bounds, [&](const Bound& bound) {
      if (bound.id != id || bound.is<Calibrated>() || bound.excuses_absence()) return false;
      const Consent* consent = bound.consent();
      if (consent == nullptr) return true;
      return consent->holds_on(date) && (bound.is<Waiver>() || !consent->until.empty());
    });
  };
  std::vector<std::string> held;
  std::erase_if(fresh.bounds, [&](const Bound& bound) {
    if (is_held(bound.id)) held.push_back(bound.id);
    return is_held(bound.id);
  });

  UpdatedCalibration merged{fresh};
  merged.file.extends = old.extends;
  merged.file.gpus = old.gpus;
  for (Bound& bound : merged.file.bounds) {
    if (auto loss = carry_first_baseline(old, bound, measured_in(runs, bound.id)))
      merged.losses.push_back(std::move(*loss));
  }
  const Facts& old_facts = old.calibration.value().facts;
  const bool same_host = circumstances_of(old_facts, facts).same_host;
  const auto keep = [&](const Bound& bound) {
    merged.file.bounds.push_back(same_host ? bound : without_host_latency(bound));
  };
  std::vector<std::string> kept;
  for (const Bound& bound : old.bounds) {
    if (std::ranges::count(fresh.bounds, bound.id, &Bound::id) == 0) {
      if (bound.excuses_absence() && value_of(facts, bound.id) == "1") continue;
      if (bound.is<Calibrated>() && is_retired(bound, runs.front())) continue;
      if (bound.is<Calibrated>() && !is_held(bound.id)) add_once(kept, bound.baseline()->scenario);
      keep(bound);
    } else if (bound.is<Calibrated>()) {
      Bound& again = *std::ranges::find(merged.file.bounds, bound.id, &Bound::id);
      std::get<Calibrated>(again.kind).source = source_of(bound);
    } else if (bound.is<Accepted>() && bound.consent()->holds_on(date) &&
               lifts_a_limit(bound, runs)) {
      keep(bound);
    }
  }
  const auto note = [&](const std::string& text, const std::vector<std::string>& names) {
    if (!names.empty()) merged.notes.push_back(text + ": " + join(names));
  };
  note("these scenarios keep their old bounds for what was not measured", kept);
  if (!kept.empty()) {
    note("those bounds are from before these changes, which verdicts will no longer list",
         change_texts(old_facts, facts));
  }
  note("these were not calibrated, because the file has a limit or a dated acceptance for them",
       held);
  keep_capabilities(old, merged);
  return merged;
}

std::vector<std::string> failures_of(const JudgedRun& run) {
  std::vector<std::string> names;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      if (ratio.verdict == Verdict::fail) add_once(names, ratio.id);
    }
  }
  for (const auto& name : run.lost) add_once(names, name);
  return names;
}

ThresholdFile accept(ThresholdFile calibration, const JudgedRun& run,
                     const std::vector<std::string>& names, const Consent& consent,
                     const std::string& date) {
  for (const auto& name : names) {
    const auto [scenario, ratio] = locate(run, name);
    if (ratio == nullptr && std::ranges::count(run.lost, name) == 0) refuse_name(run, name);
    if (ratio != nullptr && ratio->pairs) {
      throw InputError(name +
                       " is held against the other side, so no calibration can accept it; give run "
                       "a wider --tolerance");
    }
    if (ratio != nullptr && scenario->sized && !same_size(scenario->size, calibration.size)) {
      throw InputError(fmt::format("{}: {} was measured at {}, and the calibration holds for {}",
                                   run.path.string(), name, size_text(scenario->size),
                                   size_text(calibration.size)));
    }
    Bound bound = ratio != nullptr ? accepted_bound(run, *scenario, *ratio, consent, date)
                                   : Bound{name, Waiver{consent, true}};
    bound.size = calibration.size;
    bound.file = calibration.path;
    drop_superseded(calibration.bounds, bound, ratio != nullptr && needs_attention(ratio->verdict),
                    date);
    calibration.bounds.push_back(std::move(bound));
  }
  return calibration;
}

std::vector<Bound> withdraw(ThresholdFile& calibration, const std::vector<std::string>& names,
                            const std::string& reason) {
  const auto is_meant = [&](const Bound& bound) {
    return bound.consent() != nullptr && (reason.empty() || bound.consent()->reason == reason) &&
           (names.empty() || std::ranges::count(names, bound.id) > 0);
  };
  std::vector<Bound> withdrawn;
  std::ranges::copy_if(calibration.bounds, std::back_inserter(withdrawn), is_meant);
  std::erase_if(calibration.bounds, is_meant);
  return withdrawn;
}

}  // namespace umgate
