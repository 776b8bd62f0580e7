#include "results/result_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <umgate/error.hpp>

#include "model/catalog.hpp"
#include "results/importers/importer.hpp"
#include "results/json_scan.hpp"
#include "results/result_format.hpp"
#include "results/unknown_format.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

constexpr std::size_t result_size_limit = 64U << 20U;

constexpr std::array importers = {
#define UMGATE_IMPORTER(name) name,
#include "results/importers/list.inc"
#undef UMGATE_IMPORTER
};

void add_sample(Attempt& attempt, const Json& entry, std::size_t line) {
  Sample sample{google_benchmark_entry(entry, line), field(entry, "bytes", 0.0),
                field<std::size_t>(entry, "process"), field<std::size_t>(entry, "round")};
  if (sample.process >= attempt.processes.size()) {
    throw InputError("\"process\" names no process of the context");
  }
  const bool others = attempt.against && sample.name.starts_with(other_side_prefix);
  if (others) sample.name.erase(0, other_side_prefix.size());
  (others ? attempt.against->samples : attempt.samples).push_back(std::move(sample));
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

OwnResult read_own(const Json& own, const JsonFile& file) {
  const int format = field<int>(own, "format");
  if (format < 1 || format > paired_result_format) {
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
          field<std::string>(file.root.at("context"), "date", ""),
          field<bool>(own, "simulated"),
          field<Facts>(own, "environment"),
          field<std::string>(own, "run"),
          static_cast<Status>(found - status_names.begin()),
          field<std::string>(own, "reason")};
}

void read_other_side(const Json& side, Attempt& attempt) {
  attempt.against =
      OtherSide{{field<double>(side, "tolerance"), field<double>(side, "host_tolerance"),
                 field(side, "keep_sides", true)},
                field<Facts>(side, "environment"),
                field<std::string>(side, "absence"),
                field<std::string>(side, "why_by_process")};
  for (const auto& arm : side.at("arms")) {
    attempt.scenario.arms.push_back(
        {field<std::string>(arm, "name"), part_named(field<std::string>(arm, "part"))});
  }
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
  if (field<int>(own, "format") == paired_result_format)
    read_other_side(own.at("against"), attempt);
  return attempt;
}

Result read_own_file(JsonFile& file) {
  const Json& own = file.root.at("context").at("umgate");
  OwnResult head = read_own(own, file);
  if (field<std::string>(own, "scenario") == inspection_name) {
    return Inspection{std::move(head), field<Words>(own, "suite"),
                      field(own, "awaits_summary", false)};
  }
  Attempt attempt = read_attempt(own, std::move(head));
  file.for_each_benchmark([&](const Json& entry) { add_sample(attempt, entry, file.line); });
  return attempt;
}

Result read_any_format(JsonFile& file, std::string_view text) {
  if (file.has_benchmarks() && file.root.contains("context") &&
      file.root.at("context").contains("umgate")) {
    return read_own_file(file);
  }
  for (const auto importer : importers) {
    if (auto import = importer(file)) return std::move(*import);
  }
  throw InputError(
      "not a Google Benchmark file, nor one of nvbench: " +
      seeming_format(text).value_or(
          R"(it has no "benchmarks" list whose entries have a "name", a "real_time" and a "time_unit")"));
}

std::string syntax_cause(const Json::parse_error& failure, std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return "the file is empty";
  // Broken JSON has the marks of its format too, and then the parser's message is the useful one.
  const bool meant_as_json =
      text[start] == '{' || text.find(R"("benchmarks")") != std::string_view::npos;
  if (const auto format = seeming_format(text); format && !meant_as_json) {
    return "not JSON: " + *format;
  }
  if (failure.byte > text.size()) {
    return "the JSON is cut short, as it is when the program that writes it is stopped";
  }
  return "not valid JSON (" + json_cause(failure) +
         "). The file must be UTF-8 and not UTF-16, hold one JSON object with no other output "
         "before "
         "or after it, and have numbers with a decimal point and no thousands separators";
}

}  // namespace

Result parse_result(std::string text, const fs::path& path) {
  JsonFile file{path};
  file.benchmark_lines = scan_benchmark_json(text, path);
  const auto located = [&](const std::string& cause) {
    return InputError(file.line > 0 ? fmt::format("{}:{}: {}", path.string(), file.line, cause)
                                    : fmt::format("{}: {}", path.string(), cause));
  };
  try {
    file.root = Json::parse(text);
    return read_any_format(file, text);
  } catch (const Json::parse_error& failure) {
    const auto before = std::string_view(text).substr(0, failure.byte - 1);
    file.line = 1 + static_cast<std::size_t>(std::ranges::count(before, '\n'));
    throw located(syntax_cause(failure, text));
  } catch (const Json::exception& failure) {
    throw located(json_cause(failure));
  } catch (const InputError& failure) {
    throw located(failure.what());
  }
}

const OwnResult* as_own(const Result& result) {
  if (const auto* attempt = std::get_if<Attempt>(&result)) return attempt;
  return std::get_if<Inspection>(&result);
}

Result read_result(const fs::path& path) {
  return parse_result(read_file(path, result_size_limit), path);
}

}  // namespace umgate
