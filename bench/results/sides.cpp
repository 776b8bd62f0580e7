#include "results/sides.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <string>

#include <umgate/error.hpp>

#include "support/name_filter.hpp"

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

// Two short turns may fall in one second, and a program that counts may give both the same times.
std::string identity_of(const Import& file) {
  const std::string turn = turn_of(file);
  const std::string side = turn.empty() ? "" : file.path.parent_path().filename();
  return side + turn + identity_of(file, file.entries);
}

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

std::string figures_text(const Import& file) {
  std::string text;
  for (const Benchmark& benchmark : file.listing.benchmarks) {
    text += benchmark.name + benchmark.gpu;
    for (const BenchmarkFigure& figure : benchmark.figures)
      text += fmt::format(" {} {}", fmt::join(figure.values, " "), figure.error);
  }
  return text;
}

[[noreturn]] void refuse_same(const Sides& sides) {
  throw InputError(fmt::format("{} and {} hold the same results, so there is nothing to compare",
                               sides.before.at(0).path.string(), sides.after.at(0).path.string()));
}

}  // namespace

std::size_t separate(Sides& sides) {
  const Identities before = remove_repeats(sides.before);
  const Identities after = remove_repeats(sides.after);
  if (before == after) refuse_same(sides);
  const auto on_both = [&](const std::string& identity) {
    return before.contains(identity) && after.contains(identity);
  };
  remove_results(std::ranges::all_of(before, on_both) ? sides.after : sides.before, on_both);
  return static_cast<std::size_t>(std::ranges::count_if(before, on_both));
}

std::string turn_file_name(unsigned mark, std::size_t turn) {
  return fmt::format("turn-{:08x}-{:04}.json", mark, turn);
}

std::string turn_of(const Import& file) {
  static const auto is_turn = name_filter("^turn-[0-9a-f]{8}-[0-9]+\\.json$");
  std::string name = file.path.filename();
  return is_turn(name) ? name : "";
}

bool holds_turns(const fs::path& folder) {
  return folder.parent_path().filename() == "turns" && fs::is_directory(folder / "base");
}

std::vector<const Import*> imports_in_order(const std::vector<Run>& runs,
                                            const std::vector<std::string>& paths) {
  std::vector<const Import*> files;
  for (const Run& run : runs) {
    for (const Import& file : run.imports) files.push_back(&file);
  }
  const auto named_by = [&](const Import* file) {
    return std::ranges::find_if(paths, [&](const std::string& path) {
      return file->path == path || file->path.native().starts_with((fs::path(path) / "").native());
    });
  };
  std::ranges::stable_sort(files, [&](const Import* one, const Import* other) {
    if (one->date != other->date) return one->date < other->date;
    if (named_by(one) != named_by(other)) return named_by(one) < named_by(other);
    return strverscmp(one->path.c_str(), other->path.c_str()) < 0;
  });
  return files;
}

std::vector<std::string> copied_imports(const Sides& sides) {
  // A table that was typed says nothing of a program, and may well repeat another.
  const auto has_no_mark = [](const Import* file) {
    return file->date.empty() && turn_of(*file).empty() && !file->listing.benchmarks.empty() &&
           (!file->listing.context.empty() || !file->listing.program.empty());
  };
  std::set<std::string> earlier;
  for (const Import* file : imports_in_order(sides.before, {})) {
    if (has_no_mark(file)) earlier.insert(figures_text(*file));
  }
  std::vector<std::string> copies;
  const auto later = imports_in_order(sides.after, {});
  for (const Import* file : later) {
    if (has_no_mark(file) && earlier.contains(figures_text(*file))) copies.push_back(file->path);
  }
  if (!copies.empty() && copies.size() == later.size()) refuse_same(sides);
  return copies;
}

}  // namespace umgate
