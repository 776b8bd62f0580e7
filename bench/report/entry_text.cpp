#include "report/entry_text.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/labels.hpp"
#include "results/entry_figures.hpp"

namespace umgate {

std::string entry_text(const ComparedEntry& entry) {
  if (entry.change.samples == 0) return entry.name + ": " + entry.note;
  const double factor = entry.change.value;
  const std::string subject =
      entry.metric == real_time_metric ? entry.name : entry.name + "'s " + entry.metric;
  std::string change = slowdown_text(factor);
  if (!is_time(entry.metric)) {
    // No percentage leads from 0 to anything.
    change = entry.before.value > 0 ? percent_text(std::abs(factor - 1)) + " " : "";
    change += factor < 1 ? "lower" : "higher";
  }
  const std::string is = entry.value_text(entry.after);
  const std::string was = entry.value_text(entry.before);
  return fmt::format("{} is {} before: {}, was {}{}{}", subject,
                     is == was || std::abs(factor - 1) < 0.0005 ? "as" : change + " than", is, was,
                     entry.note.empty() ? "" : "; ", entry.note);
}

}  // namespace umgate
