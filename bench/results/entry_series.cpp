#include "results/entry_series.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "results/sides.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// All that makes two benchmarks of one name different work.
enum class Place { gpu, host, program, device };
constexpr std::array all_places = {Place::gpu, Place::host, Place::program, Place::device};

using ProgramNames = std::map<const Import*, std::string>;

std::string path_ending(const fs::path& path, std::ptrdiff_t depth) {
  fs::path ending;
  std::ptrdiff_t left = std::distance(path.begin(), path.end());
  for (const fs::path& part : path) {
    if (left-- <= depth) ending /= part;
  }
  return ending;
}

// The two sides are usually built in different folders. So a program is known by as much of the end
// of its path as tells it from the others of its side.
ProgramNames program_names(const ImportedFiles& before, const ImportedFiles& after) {
  const auto path_of = [](const Import* file) {
    return fs::path(file->listing.program).lexically_normal();
  };
  std::map<fs::path, std::ptrdiff_t> depths;
  for (const ImportedFiles* side : {&before, &after}) {
    std::set<fs::path> paths;
    std::ranges::transform(*side, std::inserter(paths, paths.end()), path_of);
    for (const fs::path& one : paths) {
      std::ptrdiff_t& depth = depths.try_emplace(one.filename(), 1).first->second;
      for (const fs::path& other : paths) {
        while (one != other && path_ending(one, depth) == path_ending(other, depth)) ++depth;
      }
    }
  }
  ProgramNames names;
  for (const ImportedFiles* side : {&before, &after}) {
    for (const Import* file : *side)
      names[file] = path_ending(path_of(file), depths.at(path_of(file).filename()));
  }
  return names;
}

// Divides the runs that share a benchmark's name by one place after another.
class SeriesSplitter {
 public:
  explicit SeriesSplitter(ProgramNames programs) : programs_(std::move(programs)) {}

  [[nodiscard]] std::vector<EntrySeries> split(const EntrySeries& runs, Place place) const {
    std::map<std::string, EntrySeries> parts;
    for (const auto side : {&EntrySeries::before, &EntrySeries::after}) {
      for (const BenchmarkRun& run : runs.*side) (parts[label(run, place)].*side).push_back(run);
    }
    std::vector<std::string> lost;
    std::vector<std::string> fresh;
    for (const auto& [name, part] : parts) {
      if (part.after.empty()) lost.push_back(name);
      if (part.before.empty()) fresh.push_back(name);
    }
    const std::size_t shared = parts.size() - lost.size() - fresh.size();
    const bool handed_out = !fresh.empty() && (!lost.empty() || shared < 2);
    if (handed_out && stand_for_each_other(runs, place, shared)) return {runs};
    // With no exact partner, a part takes the only one that can be meant.
    if (lost.size() == fresh.size() && (lost.size() == 1 || place == Place::device)) {
      for (std::size_t index = 0; index < lost.size(); ++index)
        parts[fresh[index]].before = std::move(parts.extract(lost[index]).mapped().before);
    }
    std::vector<EntrySeries> found;
    for (auto& [name, part] : parts) {
      // A device's number is in the benchmark's own name.
      const bool named = parts.size() > 1 && place != Place::device && !name.empty();
      part.name = runs.name + (named ? name + ": " : "");
      found.push_back(std::move(part));
    }
    return found;
  }

 private:
  [[nodiscard]] std::string label(const BenchmarkRun& run, Place place) const {
    if (place == Place::host) return value_of(run.file->facts, fact::host);
    if (place == Place::program) return programs_.at(run.file);
    return place == Place::gpu ? run.benchmark->gpu : run.benchmark->device;
  }

  // A pool hands out another host or device for each run, and a build may get another folder.
  static bool stand_for_each_other(const EntrySeries& runs, Place place, std::size_t shared) {
    if (place == Place::gpu || place == Place::host) return place == Place::host;
    const auto apart = [&](const BenchmarkRun& one, const BenchmarkRun& next) {
      if (place == Place::device) return one.file == next.file;
      return shared > 0 ||
             value_of(one.file->facts, fact::program) != value_of(next.file->facts, fact::program);
    };
    return std::ranges::adjacent_find(runs.before, apart) == runs.before.end() &&
           std::ranges::adjacent_find(runs.after, apart) == runs.after.end();
  }

  ProgramNames programs_;
};

std::vector<EntrySeries> grouped_by_name(const ImportedFiles& before, const ImportedFiles& after) {
  std::vector<EntrySeries> groups;
  std::map<std::string, std::size_t> indices;
  for (const auto& [files, side] :
       {std::pair(&after, &EntrySeries::after), {&before, &EntrySeries::before}}) {
    for (const Import* file : *files) {
      for (const Benchmark& benchmark : file->listing.benchmarks) {
        std::string name = benchmark.name;
        if (!benchmark.device.empty())
          name.erase(name.find(benchmark.device), benchmark.device.size());
        const auto [index, added] = indices.try_emplace(name, groups.size());
        if (added) groups.emplace_back();
        (groups[index->second].*side).push_back({file, &benchmark});
      }
    }
  }
  return groups;
}

// The files that a later one repeats: it has one of their series, or is of their program and empty.
std::set<const Import*> repeated_files(const std::vector<EntrySeries>& all,
                                       const ImportedFiles& after) {
  std::set<const Import*> repeated;
  for (const EntrySeries& series : all) {
    for (const BenchmarkRuns* runs : {&series.before, &series.after}) {
      for (std::size_t run = 0; run + 1 < runs->size(); ++run) repeated.insert((*runs)[run].file);
    }
  }
  for (auto later = after.begin(); later != after.end(); ++later) {
    if (!(*later)->listing.benchmarks.empty()) continue;
    std::copy_if(
        after.begin(), later, std::inserter(repeated, repeated.end()),
        [&](const Import* file) { return file->listing.program == (*later)->listing.program; });
  }
  return repeated;
}

}  // namespace

std::vector<EntrySeries> entry_series(const ImportedFiles& before, const ImportedFiles& after) {
  const SeriesSplitter splitter(program_names(before, after));
  std::vector<EntrySeries> all = grouped_by_name(before, after);
  for (const Place place : all_places) {
    for (const EntrySeries& runs : std::exchange(all, {}))
      std::ranges::move(splitter.split(runs, place), std::back_inserter(all));
  }
  const auto repeated = repeated_files(all, after);
  const auto turn = [](const BenchmarkRun& run) { return turn_of(*run.file); };
  for (EntrySeries& series : all) {
    series.name += series.newest().name;
    if (series.before.empty()) continue;
    series.paired = !turn(series.before.front()).empty() &&
                    std::ranges::equal(series.before, series.after, {}, turn, turn);
    // Files that divide a suite between them may share a benchmark, but they do so on both sides.
    series.gone = series.after.empty() || (repeated.contains(series.after.back().file) &&
                                           !repeated.contains(series.before.back().file));
  }
  return all;
}

std::vector<FactChange> differences_in(const EntrySeries& series) {
  std::map<std::string, std::array<std::set<std::string>, 2>> seen;
  for (std::size_t side = 0; const BenchmarkRuns* runs : {&series.before, &series.after}) {
    for (const auto& [file, benchmark] : *runs) {
      for (const char* key : {fact::host, fact::program})
        seen[key].at(side).insert(value_of(file->facts, key));
      seen[fact::gpu_name].at(side).insert(benchmark->gpu);
      for (const auto& [key, value] : file->listing.context) seen[key].at(side).insert(value);
    }
    ++side;
  }
  const auto text = [](std::set<std::string>& values) {
    values.erase("");
    return values.empty() ? unknown : join({values.begin(), values.end()});
  };
  std::vector<FactChange> found;
  for (auto& [key, sides] : seen) {
    FactChange change{key, text(sides[0]), text(sides[1])};
    if (change.before != change.after) found.push_back(std::move(change));
  }
  return found;
}

}  // namespace umgate
