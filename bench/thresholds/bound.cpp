#include "thresholds/bound.hpp"

#include <algorithm>
#include <array>

#include "support/dates.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// This keeps a typed figure that equals its bound inside it after conversion of units.
constexpr double rounding_slack = 1e-12;

const Calibrated* calibrated_part(const Bound& bound) {
  if (const auto* accepted = std::get_if<Accepted>(&bound.kind)) return accepted;
  return std::get_if<Calibrated>(&bound.kind);
}

}  // namespace

bool Range::below(double value) const { return min && value < *min * (1 - rounding_slack); }

bool Range::above(double value) const { return max && value > *max * (1 + rounding_slack); }

Range range_around(double centre, double factor) { return {centre / factor, centre * factor}; }

Range Bound::range() const {
  if (const auto* limit = std::get_if<Limit>(&kind)) return limit->range;
  const Calibrated* calibrated = calibrated_part(*this);
  return calibrated != nullptr ? calibrated->range : Range();
}

const Baseline* Bound::baseline() const {
  const Calibrated* calibrated = calibrated_part(*this);
  return calibrated != nullptr ? &calibrated->baseline : nullptr;
}

const Consent* Bound::consent() const {
  if (const auto* accepted = std::get_if<Accepted>(&kind)) return &accepted->consent;
  const auto* waiver = std::get_if<Waiver>(&kind);
  return waiver != nullptr ? &waiver->consent : nullptr;
}

std::string_view name_of(Basis basis) {
  constexpr std::array names = {"stated", "measured", "published", "reasoned"};
  return names.at(static_cast<std::size_t>(basis));
}

std::string range_text(const Bound& bound) {
  const auto [min, max] = bound.range();
  if (min && max) return number_text(*min) + " to " + number_text(*max);
  if (min) return "at least " + number_text(*min);
  return max ? "at most " + number_text(*max) : "none";
}

std::string basis_text(const Bound& bound) {
  if (bound.is<Calibrated>()) return "calibrated";
  if (bound.is<Accepted>()) return "accepted";
  const auto* limit = std::get_if<Limit>(&bound.kind);
  return std::string(name_of(limit != nullptr ? limit->basis : Basis::stated));
}

std::string source_of(const Bound& bound) {
  if (const auto* limit = std::get_if<Limit>(&bound.kind)) return limit->source;
  if (const auto* calibrated = std::get_if<Calibrated>(&bound.kind)) return calibrated->source;
  return bound.consent() != nullptr ? bound.consent()->reason : "";
}

// If someone removed one side by hand, the other still gives the margin.
double margin_factor(const Bound& bound) {
  const double centre = bound.baseline()->centre().ratio;
  const auto [min, max] = bound.range();
  return std::max(max ? *max / centre : centre / min.value(), 1.0);
}

std::optional<Bound> first_bound(const Bound& bound) {
  const auto* calibrated = std::get_if<Calibrated>(&bound.kind);
  if (calibrated == nullptr || !calibrated->first) return std::nullopt;
  Baseline baseline = calibrated->first->baseline;
  // The host's settings may have changed since, and the file knows only the present ones.
  baseline.memory_latency = calibrated->baseline.memory_latency;
  const double factor = std::max(1 + calibrated->first->margin, margin_factor(bound));
  Bound first = bound;
  first.kind = Calibrated{range_around(baseline.centre().ratio, factor),
                          baseline,
                          {},
                          "the first baseline, of " + day_of(baseline.date)};
  return first;
}

}  // namespace umgate
