#include "judge/bounds.hpp"

#include <algorithm>

#include "judge/words.hpp"

namespace umgate {

std::string range_text(const Bound& bound) {
  if (bound.min && bound.max) return number_text(*bound.min) + " to " + number_text(*bound.max);
  if (bound.min) return "at least " + number_text(*bound.min);
  return bound.max ? "at most " + number_text(*bound.max) : "none";
}

std::string basis_text(const Bound& bound) {
  if (bound.baseline) return "calibrated";
  return bound.basis.empty() ? "stated" : bound.basis;
}

// A side that someone removed by hand leaves the other to give the margin.
double margin_factor(const Bound& bound) {
  const double centre = bound.baseline.value().value;
  return std::max(bound.max ? *bound.max / centre : centre / bound.min.value(), 1.0);
}

Bounds::Match Bounds::find(const std::string& id, const Declaration& scenario,
                           std::size_t size) const {
  Match match;
  for (const auto& file : files) {
    const auto bound = std::ranges::find(file->bounds, id, &Bound::id);
    if (bound == file->bounds.end()) continue;
    const std::string name = file->path.filename().string();
    if (bound->baseline && bound->baseline->revision != scenario.revision) {
      match.set_aside = name + " is of another revision of " + scenario.name + ": calibrate again";
    } else if (scenario.sized && !same_size(bound->size, size)) {
      match.other_size = true;
      if (match.set_aside.empty()) {
        match.set_aside = "the bounds of " + name + " hold for a size of " +
                          size_text(bound->size) + ", so they do not judge " + size_text(size);
      }
    } else {
      if (bound->min || bound->max) match.bound = &*bound;
      break;
    }
  }
  return match;
}

const Bound* Bounds::backstop(const std::string& id, const Declaration& scenario,
                              std::size_t size) const {
  for (const auto& file : files) {
    const auto bound = std::ranges::find(file->bounds, id, &Bound::id);
    if (bound == file->bounds.end() || (scenario.sized && !same_size(bound->size, size))) continue;
    if (!bound->min && !bound->max) break;
    if (bound->basis == "reasoned" || bound->basis.empty()) return &*bound;
  }
  return nullptr;
}

std::vector<const Bound*> Bounds::nearest() const {
  std::vector<const Bound*> found;

  for (const auto& file : files) {
    for (const auto& bound : file->bounds) {
      const auto nearer = std::ranges::find(found, bound.id, &Bound::id);
      if (nearer == found.end()) {
        found.push_back(&bound);
      } else if ((*nearer)->baseline && ((*nearer)->numerator != bound.numerator ||
                                         (*nearer)->denominator != bound.denominator)) {
        // The ratio has been redefined since it was calibrated.
        *nearer = &bound;
      }
    }
  }
  return found;
}

const ThresholdFile* Bounds::calibration() const {
  for (const auto& file : files) {
    if (file->calibration) return file.get();
  }
  return nullptr;
}

}  // namespace umgate
