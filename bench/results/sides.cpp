#include "results/sides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>

#include <umgate/error.hpp>

namespace umgate {
namespace {

using Identities = std::set<std::string>;

// Two measurements never agree in both their date and the sum of their times, but two tables that
// were typed without a date may. Those are therefore known by their paths.
template <typename File, typename Entries>
std::string identity_of(const File& file, const Entries& entries) {
  std::error_code no_such_path;
  const fs::path path = fs::canonical(file.path, no_such_path);
  if (file.date.empty()) return no_such_path ? file.path : path;
  double sum = 0;
  for (const Entry& entry : entries) sum += entry.seconds;
  return fmt::format("{} {} {}", file.date, value_of(file.facts, fact::host), sum);
}

std::string identity_of(const Import& file) { return identity_of(file, file.entries); }

std::string identity_of(const Inspection& file) {
  return file.run + identity_of(file, std::vector<Entry>());
}

std::string identity_of(const Attempt& file) {
  return file.run + file.scenario.name + identity_of(file, file.samples);
}

// Removes the results for whose identity `unwanted` holds, and the runs that this leaves empty.
template <typename Test>
void remove_results(std::vector<Run>& runs, Test unwanted) {
  const auto test = [&](const auto& file) { return unwanted(identity_of(file)); };
  for (Run& run : runs) {
    std::erase_if(run.inspections, test);
    std::erase_if(run.attempts, test);
    std::erase_if(run.imports, test);
  }
  std::erase_if(runs, [](const Run& run) {
    return run.inspections.empty() && run.attempts.empty() && run.imports.empty();
  });
}

Identities remove_repeats(std::vector<Run>& runs) {
  Identities seen;
  remove_results(runs, [&](const std::string& identity) { return !seen.insert(identity).second; });
  return seen;
}

}  // namespace

std::size_t separate(Sides& sides) {
  const Identities before = remove_repeats(sides.before);
  const Identities after = remove_repeats(sides.after);
  if (before == after) {
    throw InputError(fmt::format("{} and {} hold the same results, so there is nothing to compare",
                                 sides.before.at(0).path.string(),
                                 sides.after.at(0).path.string()));
  }
  const auto on_both = [&](const std::string& identity) {
    return before.contains(identity) && after.contains(identity);
  };
  remove_results(std::ranges::all_of(before, on_both) ? sides.after : sides.before, on_both);
  return static_cast<std::size_t>(std::ranges::count_if(before, on_both));
}

}  // namespace umgate
