// The JSON that Google Benchmark writes with --benchmark_out, in any version, and tables that
// people type in its shape.

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "results/importers/importer.hpp"
#include "support/dates.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

double seconds_in(const std::string& unit) {
  static const std::map<std::string, double> units = {
      {"ns", 1e-9}, {"us", 1e-6}, {"\u00b5s", 1e-6}, {"\u03bcs", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto found = units.find(unit);
  if (found == units.end()) {
    throw InputError(unknown_word("time_unit", unit, {"ms", "us", "ns", "s"}));
  }
  return found->second;
}

// The statistic that an entry holds, such as "median", or nothing if it is a repetition. Files from
// before 2018 have no run_type, and mark an aggregate only by the end of its name.
std::optional<std::string> statistic_in(const Json& entry, const std::string& name) {
  const auto type = field<std::string>(entry, "run_type", "");
  const std::size_t mark = name.rfind('_');
  if (type == "iteration" || mark == std::string::npos) return std::nullopt;
  static const std::set<std::string> known = {"mean", "median", "stddev", "cv", "BigO", "RMS"};
  const std::string ending = name.substr(mark + 1);
  if (type != "aggregate" && !known.contains(ending)) return std::nullopt;
  const auto stated = field(entry, "aggregate_name", ending);
  return name.ends_with('_' + stated) ? stated : ending;
}

// A user's counter may have the name of a flag, and is then a number.
bool has_flag(const Json& entry, const char* key) {
  return entry.contains(key) && entry.at(key).is_boolean() && entry.at(key).get<bool>();
}

// An entry's times in seconds, and its counters.
std::map<std::string, double> metrics_in(const Json& entry) {
  static const std::set<std::string> no_metrics = {"family_index", "per_family_instance_index",
                                                   "repetitions",  "repetition_index",
                                                   "threads",      "iterations"};
  std::map<std::string, double> metrics;
  for (const auto& item : entry.items()) {
    const std::string& key = item.key();
    if (no_metrics.contains(key) || !(item.value().is_number() || item.value().is_null())) continue;
    const bool timed = key == real_time_metric || key == cpu_time_metric;
    metrics[key] = item.value().is_null()
                       ? std::numeric_limits<double>::quiet_NaN()
                       : item.value().get<double>() *
                             (timed ? seconds_in(field<std::string>(entry, "time_unit", "ns")) : 1);
  }
  return metrics;
}

// All the entries of one benchmark.
struct GatheredBenchmark {
  Benchmark benchmark;
  // By metric, and then by statistic. The repetitions have the empty name.
  std::map<std::string, std::map<std::string, std::vector<double>>> values = {};
  // Where its repetitions stand among the file's entries; or else its median, or else its mean.
  std::vector<std::size_t> repetitions = {};
  std::optional<std::size_t> stand_in = {};
  // The number of repetitions behind its aggregates.
  double aggregated = 0;

  void add_figures() {
    for (auto& [metric, of] : values) {
      const std::vector<double>& all = of[""];
      if (!all.empty()) {
        benchmark.figures.push_back(
            {.metric = metric, .statistic = "median", .values = all, .whole = true});
        of.erase("median");
        of["mean"] = {std::accumulate(all.begin(), all.end(), 0.0) /
                      static_cast<double>(all.size())};
      }
      // More repetitions do not average out the difference between two processes.
      const double deviation = of.contains("stddev") ? of["stddev"].front() : 0;
      for (const char* statistic : {"median", "mean"}) {
        if (!of.contains(statistic)) continue;
        const double value = of[statistic].front();
        benchmark.figures.push_back(
            {metric, statistic, {value}, value > 0 ? deviation / value : 0, aggregated});
      }
    }
  }
};

class EntryCollector {
 public:
  void add(const Json& entry, std::size_t line) {
    const auto name = field<std::string>(entry, "name");
    const auto statistic = statistic_in(entry, name);
    // A fit of complexity is no time.
    if (statistic && !entry.contains("real_time")) return;
    Entry& added = entries_.emplace_back(google_benchmark_entry(entry, line));
    added.aggregate = statistic.has_value();
    const std::string of = statistic ? name.substr(0, name.size() - statistic->size() - 1) : name;
    GatheredBenchmark& gathered = gathered_for(of, entry, line);
    if (!statistic) gathered.repetitions.push_back(entries_.size() - 1);
    if (statistic == "median" || (statistic == "mean" && !gathered.stand_in))
      gathered.stand_in = entries_.size() - 1;
    if (statistic) gathered.aggregated = field(entry, "repetitions", 0.0);
    if (!added.error) {
      for (const auto& [metric, value] : metrics_in(entry))
        gathered.values[metric][statistic.value_or("")].push_back(value);
    } else if (!gathered.benchmark.error || gathered.benchmark.skipped) {
      gathered.benchmark.error = added.error;
      gathered.benchmark.skipped = added.skipped;
      gathered.benchmark.line = line;
    }
  }

  void move_into(Import& import) {
    for (const auto& [name, namesakes] : indices_) {
      for (std::size_t count = 0; const auto& namesake : namesakes)
        gathered_[namesake.second].benchmark.name = numbered_name(name, ++count);
    }
    for (GatheredBenchmark& gathered : gathered_) {
      if (gathered.repetitions.empty()) {
        if (!gathered.stand_in) continue;
        gathered.repetitions.push_back(entries_.size());
        entries_.push_back(Entry(entries_[*gathered.stand_in]));
        entries_.back().aggregate = false;
      }
      for (const std::size_t index : gathered.repetitions)
        entries_[index].name = gathered.benchmark.name;
      gathered.add_figures();
      import.listing.benchmarks.push_back(std::move(gathered.benchmark));
    }
    import.entries = std::move(entries_);
  }

 private:
  // Two benchmarks of one name are in different families. Where files were merged they may not be,
  // but the second then counts its repetitions from 0 again.
  GatheredBenchmark& gathered_for(const std::string& name, const Json& entry, std::size_t line) {
    const int family = field(entry, "family_index", 0);
    const bool numbered =
        entry.contains(entries_.back().aggregate ? "repetitions" : "repetition_index");
    const int copy =
        numbered ? sightings_[{entries_.back().name, family, field(entry, "repetition_index", 0)}]++
                 : 0;
    const auto [index, added] = indices_[name].try_emplace({family, copy}, gathered_.size());
    if (added) gathered_.push_back({{.name = name, .selector = name, .line = line}});
    return gathered_[index->second];
  }

  std::vector<Entry> entries_;
  std::vector<GatheredBenchmark> gathered_;
  std::map<std::string, std::map<std::pair<int, int>, std::size_t>> indices_;
  std::map<std::tuple<std::string, int, int>, int> sightings_;
};

// All but what is kept elsewhere, or differs in every run.
Facts context_facts(const Json& context) {
  static const std::set<std::string> left_out = {"date", "host_name", "executable", "mhz_per_cpu"};
  Facts facts;
  for (const auto& item : context.items()) {
    const Json& value = item.value();
    if (left_out.contains(item.key()) || !value.is_primitive() || value.is_null()) continue;
    facts[item.key()] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return facts;
}

}  // namespace

Entry google_benchmark_entry(const Json& entry, std::size_t line) {
  Entry read{field<std::string>(entry, "name")};
  read.line = line;
  if (has_flag(entry, "error_occurred")) {
    read.error = field<std::string>(entry, "error_message", "no message");
  } else if (has_flag(entry, "skipped")) {
    read.error = field<std::string>(entry, "skip_message", "skipped");
    read.skipped = true;
  } else if (entry.contains("real_time") && entry.at("real_time").is_null()) {
    read.seconds = std::numeric_limits<double>::quiet_NaN();
  } else {
    const auto time = field<double>(entry, "real_time");
    read.seconds = time * seconds_in(field<std::string>(entry, "time_unit"));
  }
  return read;
}

std::optional<Import> import_google_benchmark(JsonFile& file) {
  if (!file.has_benchmarks()) return std::nullopt;
  // Other tools have a "benchmarks" list too, with none of these keys in it.
  const Json& all = file.root.at("benchmarks");
  const auto has_own_key = [](const Json& entry) {
    return entry.contains("real_time") || entry.contains("time_unit") || entry.contains("run_type");
  };
  if (!all.empty() && std::ranges::none_of(all, has_own_key)) return std::nullopt;

  const Json context = file.root.value("context", Json::object());
  const auto has = [&](const char* key) {
    return context.contains(key) && !context.at(key).is_null();
  };
  Import import{file.path, has("date") ? in_utc(field<std::string>(context, "date")) : "", {}, {}};
  if (has("host_name")) import.facts[fact::host] = field<std::string>(context, "host_name");
  if (has("executable")) {
    import.listing.program = field<std::string>(context, "executable");
    import.facts[fact::program] = fs::path(import.listing.program).filename();
  }
  import.listing.context = context_facts(context);
  EntryCollector entries;
  file.for_each_benchmark([&](const Json& entry) { entries.add(entry, file.line); });
  entries.move_into(import);
  return import;
}

}  // namespace umgate
