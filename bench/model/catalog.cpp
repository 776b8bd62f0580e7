#include "model/catalog.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <utility>

#include <umgate/error.hpp>

namespace umgate {
namespace {

constexpr std::array<std::string_view, 16> part_names = {
    "other",  "constant",  "gpu",   "link", "remote", "staging", "overlap",    "migration",
    "faults", "placement", "calls", "host", "peer",   "latency", "allocation", "copying"};

// Registration runs before main, where an exception would abort with no message.
struct Registry {
  Catalog scenarios;
  std::string mistake;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

// Names end up in file names, test names and CMake lists.
void check_name(const Declaration& scenario, const std::string& name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, plain)) {
    throw InputError("scenario '" + scenario.name + "': the name '" + name +
                     "' may hold only letters, digits, '-' and '_'");
  }
}

void check_parameters(const Declaration& scenario) {
  std::set<std::string> names;
  for (const auto& [name, values] : scenario.parameters) {
    check_name(scenario, name);
    for (const auto& value : values) check_name(scenario, value);
    if (values.empty() || !names.insert(name).second) {
      throw InputError("scenario '" + scenario.name + "': the parameter '" + name +
                       "' must be declared once, with at least one value");
    }
  }
}

ArmDeclaration arm_for(const Combination& combination, ArmDeclaration arm) {
  arm.name += combination.suffix;
  for (const auto& [name, value] : combination.values) {
    const std::string field = "{" + name + "}";
    for (auto at = arm.benchmark.find(field); at != std::string::npos;
         at = arm.benchmark.find(field, at + value.size())) {
      arm.benchmark.replace(at, field.size(), value);
    }
  }
  return arm;
}

// From here on nothing else needs to know of parameters: each combination has plain arms and
// ratios.
Declaration expanded(Declaration scenario) {
  const auto arms = std::exchange(scenario.arms, {});
  const auto ratios = std::exchange(scenario.ratios, {});
  for (const Combination& combination : combinations(scenario)) {
    for (const auto& arm : arms) scenario.arms.push_back(arm_for(combination, arm));
    for (RatioDeclaration ratio : ratios) {
      ratio.numerator = arm_for(combination, ratio.numerator);
      ratio.denominator = arm_for(combination, ratio.denominator);
      scenario.ratios.push_back(std::move(ratio));
    }
  }
  return scenario;
}

Catalog checked_catalog() {
  if (!registry().mistake.empty()) throw InputError(registry().mistake);
  Catalog scenarios = registry().scenarios;
  std::set<std::string> taken = {"info", "summary"};
  for (const auto& scenario : scenarios) {
    const auto claim = [&](const std::string& name) {
      if (!taken.insert(name).second) {
        throw InputError("scenario '" + scenario.name + "': '" + name + "' is already in use");
      }
    };
    check_name(scenario, scenario.name);
    check_name(scenario, scenario.group);
    claim(scenario.name);
    check_parameters(scenario);
    for (const auto& arm : scenario.arms) check_name(scenario, arm.name);
    for (const auto& ratio : scenario.ratios) claim(ratio.id());
  }
  // Checks of data come before timing, and the quick scenarios before the rest.
  const auto key = [](const Declaration& scenario) {
    const auto place = std::ranges::find(shipped_groups, scenario.group) - shipped_groups.begin();
    return std::tuple(place, scenario.group, !scenario.arms.empty(), !scenario.quick,
                      scenario.name);
  };
  std::ranges::sort(scenarios, {}, key);
  return scenarios;
}

}  // namespace

Scenario::Scenario(std::string name, void (*body)(Arms&)) {
  declaration_.name = std::move(name);
  declaration_.body = body;
}

Scenario& Scenario::about(std::string text) {
  declaration_.about = std::move(text);
  return *this;
}

Scenario& Scenario::method(std::string text) {
  declaration_.method = std::move(text);
  return *this;
}

Scenario& Scenario::group(std::string label) {
  declaration_.group = std::move(label);
  return *this;
}

Scenario& Scenario::quick() {
  declaration_.quick = true;
  return *this;
}

Scenario& Scenario::unsized() {
  declaration_.sized = false;
  return *this;
}

Scenario& Scenario::revision(int number) {
  declaration_.revision = number;
  return *this;
}

Scenario& Scenario::needs(Need need) {
  declaration_.needs.push_back(need);
  return *this;
}

Scenario& Scenario::arm(std::string name, Part part) {
  declaration_.arms.push_back({std::move(name), part});
  return *this;
}

Scenario& Scenario::benchmark(std::string arm_name, std::string benchmark_name, Part part) {
  declaration_.arms.push_back({std::move(arm_name), part, std::move(benchmark_name)});
  return *this;
}

ArmDeclaration Scenario::declared_arm(const std::string& name, Part part) {
  const auto known = std::ranges::find(declaration_.arms, name, &ArmDeclaration::name);
  if (known == declaration_.arms.end()) {
    declaration_.checks_buffers = true;
    return arm(name, part).declaration_.arms.back();
  }
  if (part != Part::other && part != known->part) {
    mistake_ = "the arm '" + name + "' must get its part where it is first named, and no other";
  }
  return *known;
}

Scenario& Scenario::ratio(const std::string& id, Parts parts, std::optional<Margin> margin) {
  const std::size_t slash = id.find('/');
  if (slash == std::string::npos) mistake_ = "the ratio '" + id + "' is not two arms joined by '/'";
  RatioDeclaration declared{declared_arm(id.substr(0, slash), parts.numerator),
                            declared_arm(id.substr(slash + 1), parts.denominator), std::nullopt};
  if (margin) {
    if (!(margin->least > 0)) mistake_ = "the margin of '" + id + "' must be above 0";
    declared.host_bound = true;
    declared.host_scale = margin->least / host_margin.least;
    declared.calibrated = margin->calibrated;
  }
  declaration_.ratios.push_back(std::move(declared));
  return *this;
}

Scenario& Scenario::ratio(const std::string& id, Parts parts, Part when_low) {
  ratio(id, parts).declaration_.ratios.back().when_low = when_low;
  return *this;
}

Scenario& Scenario::ratio(const std::string& id, std::optional<Part> when_low) {
  return when_low ? ratio(id, Parts(), *when_low) : ratio(id, Parts());
}

Scenario& Scenario::host_bound_ratio(const std::string& id, double scale) {
  ratio(id, host_margin).declaration_.ratios.back().host_scale = scale;
  return *this;
}

Registration::Registration(const Scenario& scenario) {
  registry().scenarios.push_back(expanded(scenario.declaration_));
  if (scenario.mistake_.empty()) return;
  registry().mistake = "scenario '" + scenario.declaration_.name + "': " + scenario.mistake_;
}

const Catalog& catalog() {
  static const Catalog scenarios = checked_catalog();
  return scenarios;
}

const Declaration* find_scenario(const Catalog& scenarios, std::string_view name) {
  const auto found = std::ranges::find(scenarios, name, &Declaration::name);
  return found == scenarios.end() ? nullptr : &*found;
}

std::vector<Combination> combinations(const Declaration& scenario) {
  std::vector<Combination> all(1);
  for (const auto& [name, values] : scenario.parameters) {
    for (const Combination& shorter : std::exchange(all, {})) {
      for (const auto& value : values) {
        Combination& longer = all.emplace_back(shorter);
        longer.values[name] = value;
        longer.suffix += "-" + value;
      }
    }
  }
  return all;
}

std::vector<std::string> labels(const Declaration& scenario) {
  std::vector<std::string> all = {"unified-memory", scenario.group};
  if (scenario.quick) all.emplace_back("quick");
  return all;
}

std::string_view name_of(Need need) {
  constexpr std::array names = {"managed",          "paging",      "system-memory", "discard",
                                "oversubscription", "copy-engine", "second-gpu",    "migration"};
  return names.at(static_cast<std::size_t>(need));
}

std::string_view name_of(Part part) { return part_names.at(static_cast<std::size_t>(part)); }

Part part_named(std::string_view name) {
  const auto* found = std::ranges::find(part_names, name);
  return found == part_names.end() ? Part::other : static_cast<Part>(found - part_names.begin());
}

}  // namespace umgate
