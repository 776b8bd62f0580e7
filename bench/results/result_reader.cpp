#include "results/result_reader.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>
#include <set>

#include <umgate/error.hpp>

#include "model/catalog.hpp"
#include "results/json_scan.hpp"
#include "results/result_format.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

using Json = nlohmann::json;

constexpr std::size_t result_size_limit = 64U << 20U;

// The library's message without its "[json.exception.type_error.302] ".
std::string json_cause(const Json::exception& failure) {
  const std::string_view message = failure.what();
  return std::string(message.substr(message.find("] ") + 2, 300));
}

template <typename Value>
Value field(const Json& object, const char* key) {
  try {
    return object.at(key).get<Value>();
  } catch (const Json::exception& failure) {
    throw InputError(fmt::format("\"{}\": {}", key, json_cause(failure)));
  }
}

template <typename Value>
Value field(const Json& object, const char* key, Value absent) {
  return object.contains(key) ? field<Value>(object, key) : std::move(absent);
}

double seconds_in(const std::string& unit) {
  static const std::map<std::string, double> units = {
      {"ns", 1e-9}, {"us", 1e-6}, {"\u00b5s", 1e-6}, {"\u03bcs", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto found = units.find(unit);
  if (found == units.end()) {
    throw InputError(unknown_word("time_unit", unit, {"ms", "us", "ns", "s"}));
  }
  return found->second;
}

struct Aggregate {
  std::string of;
  std::string statistic;
};

// Files from before 2018 have no run_type, and mark aggregates by the name alone.
std::optional<Aggregate> aggregate_in(const Json& entry, const std::string& name) {
  const auto type = field<std::string>(entry, "run_type", "");
  const std::size_t mark = name.rfind('_');
  if (type == "iteration" || mark == std::string::npos) return std::nullopt;
  static const std::set<std::string> known = {"mean", "median", "stddev", "cv", "BigO", "RMS"};
  Aggregate aggregate{name.substr(0, mark), name.substr(mark + 1)};
  if (type != "aggregate" && !known.contains(aggregate.statistic)) return std::nullopt;
  return aggregate;
}

Entry read_entry(const Json& entry, std::string name) {
  Entry sample{std::move(name)};
  if (field(entry, "error_occurred", false)) {
    sample.error = field<std::string>(entry, "error_message", "no message");
  } else if (field(entry, "skipped", false)) {
    sample.error = field<std::string>(entry, "skip_message", "skipped");
  } else if (entry.contains("real_time") && entry.at("real_time").is_null()) {
    sample.seconds = std::numeric_limits<double>::quiet_NaN();
  } else {
    sample.seconds =
        field<double>(entry, "real_time") * seconds_in(field<std::string>(entry, "time_unit"));
  }
  return sample;
}

// Collects entries. A benchmark that has only aggregates is represented by its median, or else by
// its mean.
class EntryCollector {
 public:
  void add(const Json& entry, std::size_t line) {
    auto name = field<std::string>(entry, "name");
    const auto aggregate = aggregate_in(entry, name);
    // Fits of complexity are no times.
    if (aggregate && !entry.contains("real_time")) return;
    Entry& added = entries_.emplace_back(read_entry(entry, std::move(name)));
    added.line = line;
    added.aggregate = aggregate.has_value();
    if (aggregate && aggregate->statistic == "median") {
      stand_ins_.insert_or_assign(aggregate->of, added);
    } else if (aggregate && aggregate->statistic == "mean") {
      stand_ins_.emplace(aggregate->of, added);
    }
  }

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
  std::vector<Entry> entries_;
  std::map<std::string, Entry> stand_ins_;
};

void add_sample(Attempt& attempt, const Json& entry, std::size_t line) {
  Sample sample{read_entry(entry, field<std::string>(entry, "name")), field(entry, "bytes", 0.0),
                field<std::size_t>(entry, "process"), field<std::size_t>(entry, "round")};
  sample.line = line;
  if (sample.process >= attempt.processes.size()) {
    throw InputError("\"process\" names no process of the context");
  }
  attempt.samples.push_back(std::move(sample));
}

RatioDeclaration read_ratio(const Json& entry) {
  const auto parts = field<std::array<std::string, 2>>(entry, "parts");
  RatioDeclaration ratio{{field<std::string>(entry, "numerator"), part_named(parts[0])},
                         {field<std::string>(entry, "denominator"), part_named(parts[1])},
                         std::nullopt};
  ratio.host_bound = field(entry, "host_bound", false);
  ratio.calibrated = field(entry, "calibrated", true);
  ratio.host_scale = field(entry, "host_scale", 1.0);
  if (entry.contains("when_low")) {
    ratio.when_low = part_named(field<std::string>(entry, "when_low"));
  }
  return ratio;
}

using Words = std::vector<std::string>;

OwnResult read_own(const Json& own, const Import& file) {
  const int format = field<int>(own, "format");
  if (format < 1 || format > result_format) {
    throw InputError(fmt::format("format {} is not one that umgate {} reads; use a newer umgate",
                                 format, UMGATE_VERSION));
  }
  auto status = field<std::string>(own, "status");
  // Format 1 does not say whether the machine or an option caused a skip, so none counts as a loss.
  if (format == 1 && status == "skipped") status = "left-out";
  const auto* found = std::find(status_names.begin(), status_names.end(), status);
  if (found == status_names.end()) {
    throw InputError(unknown_word("status", status, {status_names.begin(), status_names.end()}));
  }
  return {file.path,
          file.date,
          field<bool>(own, "simulated"),
          field<Facts>(own, "environment"),
          field<std::string>(own, "run"),
          static_cast<Status>(found - status_names.begin()),
          field<std::string>(own, "reason")};
}

Attempt read_attempt(const Json& own, OwnResult head) {
  Attempt attempt;
  static_cast<OwnResult&>(attempt) = std::move(head);
  attempt.scenario.name = field<std::string>(own, "scenario");
  attempt.scenario.group = field<std::string>(own, "group");
  attempt.scenario.revision = field<int>(own, "revision");
  attempt.scenario.sized = field<bool>(own, "sized");
  attempt.size = field(own, "size", default_size);
  attempt.patience = field(own, "patience_s", 0.0);
  attempt.notes = field<Words>(own, "notes");
  attempt.omitted = field<decltype(attempt.omitted)>(own, "omitted");
  for (const auto& ratio : own.at("ratios")) attempt.scenario.ratios.push_back(read_ratio(ratio));
  for (const auto& process : own.at("processes")) {
    attempt.processes.push_back(
        {field<std::string>(process, "end"), field<Words>(process, "disturbances"),
         field<bool>(process, "neighbour"), field(process, "memory_latency_ns", 0.0) / 1e9,
         field(process, "waited_s", 0.0)});
  }
  return attempt;
}

// The context says which kind of result the file is.
Result read_context(const Json& context, const fs::path& path) {
  Import file{path, field<std::string>(context, "date", ""), {}, {}};
  if (!context.contains("umgate")) {
    if (context.contains("host_name")) {
      file.facts[fact::host] = field<std::string>(context, "host_name");
    }
    return file;
  }
  const Json& own = context.at("umgate");
  OwnResult head = read_own(own, file);
  if (field<std::string>(own, "scenario") != inspection_name) {
    return read_attempt(own, std::move(head));
  }
  return Inspection{std::move(head), field<Words>(own, "suite"),
                    field(own, "awaits_summary", false)};
}

}  // namespace

Result parse_result(std::string text, const fs::path& path) {
  const auto lines = scan_benchmark_json(text, path);
  Result result;
  std::size_t line = 0;
  const auto located = [&](const std::string& message) {
    return InputError(line > 0 ? fmt::format("{}:{}: {}", path.string(), line, message)
                               : fmt::format("{}: {}", path.string(), message));
  };
  try {
    const Json root = Json::parse(text);
    if (!root.contains("benchmarks") || !root.at("benchmarks").is_array()) {
      throw InputError("not a Google Benchmark file: it has no \"benchmarks\" list");
    }
    result = read_context(root.value("context", Json::object()), path);
    auto* attempt = std::get_if<Attempt>(&result);
    EntryCollector entries;
    for (std::size_t index = 0; const auto& entry : root.at("benchmarks")) {
      if (index < lines.size()) line = lines[index++];
      if (!entry.is_object()) throw InputError("an entry must be an object");
      if (attempt != nullptr) {
        add_sample(*attempt, entry, line);
      } else {
        entries.add(entry, line);
      }
    }
    if (auto* file = std::get_if<Import>(&result)) file->entries = entries.take();
  } catch (const Json::parse_error& failure) {
    const auto before = std::string_view(text).substr(0, failure.byte - 1);
    line = 1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
    throw located(json_cause(failure));
  } catch (const Json::exception& failure) {
    throw located(json_cause(failure));
  } catch (const InputError& failure) {
    throw located(failure.what());
  }
  return result;
}

const OwnResult* as_own(const Result& result) {
  if (const auto* attempt = std::get_if<Attempt>(&result)) return attempt;
  return std::get_if<Inspection>(&result);
}

Result read_result(const fs::path& path) {
  return parse_result(read_file(path, result_size_limit), path);
}

}  // namespace umgate
