// The JSON that Google Benchmark writes with --benchmark_out, in any version, and tables that
// people type in its shape.

#include <algorithm>
#include <limits>
#include <map>
#include <set>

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

class EntryCollector {
 public:
  void add(const Json& entry, std::size_t line) {
    const auto name = field<std::string>(entry, "name");
    const auto statistic = statistic_in(entry, name);
    // A fit of complexity is no time.
    if (statistic && !entry.contains("real_time")) return;
    Entry& added = entries_.emplace_back(google_benchmark_entry(entry, line));
    if (!statistic) {
      added.name = distinct_name(name, entry);
      return;
    }
    added.aggregate = true;
    const std::string of = name.substr(0, name.size() - statistic->size() - 1);
    if (statistic == "median") stand_ins_.insert_or_assign(distinct_name(of, entry), added);
    if (statistic == "mean") stand_ins_.emplace(distinct_name(of, entry), added);
  }

  // A benchmark that has only aggregates is represented by its median, or else by its mean.
  std::vector<Entry> take() {
    for (const auto& entry : entries_) stand_ins_.erase(entry.name);
    for (auto& [name, entry] : stand_ins_) {
      entry.name = name;
      entry.aggregate = false;
      entries_.push_back(std::move(entry));
    }
    return std::move(entries_);
  }

 private:
  // Repetitions share their family, and two benchmarks of one name do not.
  std::string distinct_name(const std::string& name, const Json& entry) {
    if (!entry.contains("family_index")) return name;
    const int family = field<int>(entry, "family_index");
    auto& families = families_[name];
    families.insert(family);
    const auto place = std::distance(families.begin(), families.find(family));
    return numbered_name(name, static_cast<std::size_t>(place) + 1);
  }

  std::vector<Entry> entries_;
  std::map<std::string, Entry> stand_ins_;
  std::map<std::string, std::set<int>> families_;
};

}  // namespace

Entry google_benchmark_entry(const Json& entry, std::size_t line) {
  Entry read{field<std::string>(entry, "name")};
  read.line = line;
  if (field(entry, "error_occurred", false)) {
    read.error = field<std::string>(entry, "error_message", "no message");
  } else if (field(entry, "skipped", false)) {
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
    import.facts[fact::program] = fs::path(field<std::string>(context, "executable")).filename();
  }
  EntryCollector entries;
  file.for_each_benchmark([&](const Json& entry) { entries.add(entry, file.line); });
  import.entries = entries.take();
  return import;
}

}  // namespace umgate
