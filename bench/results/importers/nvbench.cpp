// The JSON that nvbench writes with --json or --jsonbin. Each state of a benchmark becomes an entry
// named "<benchmark>/<state>", such as "copy/Device=0 T=U8".

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <set>

#include "results/importers/importer.hpp"
#include "support/statistics.hpp"

namespace umgate {
namespace {

// A state may have hundreds of thousands of samples, and neighbours among them are far from
// independent. Each stretch of them is therefore reduced to its median.
constexpr std::size_t most_stretches = 50;

constexpr std::size_t sample_file_limit = 256U << 20U;

// One way in which nvbench times a state, by the tags of its summaries.
struct Timing {
  const char* times;
  const char* samples;
};

// The first that a state has is used. nvbench's own comparison uses the cold time too.
constexpr std::array<Timing, 3> timings = {{
    {"nv/cold/time/gpu/", "nv/json/bin:nv/cold/sample_times"},
    {"nv/cpu_only/time/cpu/", "nv/json/bin:nv/cpu_only/sample_times"},
    {"nv/batch/time/gpu/", ""},
}};

// A value of the state's summary with this tag. nvbench writes every value as text.
std::optional<std::string> summary_text(const Json& state, const std::string& tag,
                                        const std::string& name) {
  for (const Json& summary : state.at("summaries")) {
    if (summary.at("tag") != tag || !summary.contains("data")) continue;
    for (const Json& datum : summary.at("data")) {
      if (datum.at("name") == name) return field<std::string>(datum, "value");
    }
  }
  return std::nullopt;
}

std::optional<double> summary_seconds(const Json& state, const std::string& tag) {
  const auto text = summary_text(state, tag, "value");
  if (!text) return std::nullopt;
  double seconds = 0;
  const char* end = text->data() + text->size();
  const auto [rest, failure] = std::from_chars(text->data(), end, seconds);
  if (failure != std::errc() || rest != end) {
    throw InputError(fmt::format("{} of '{}' is '{}', which is not a number", tag,
                                 field<std::string>(state, "name"), *text));
  }
  return seconds;
}

std::vector<double> floats_in(const fs::path& path) {
  static_assert(std::endian::native == std::endian::little, "nvbench stores little-endian floats");
  const std::string bytes = read_file(path, sample_file_limit);
  std::vector<float> floats(bytes.size() / sizeof(float));
  if (!floats.empty()) std::memcpy(floats.data(), bytes.data(), floats.size() * sizeof(float));
  return {floats.begin(), floats.end()};
}

// The samples lie in a folder beside the file, which may or may not have been renamed with it. A
// later run may also have overwritten them, so they count only if they have the recorded mean.
std::vector<double> saved_samples(const fs::path& json, const fs::path& recorded, double mean) {
  for (const fs::path& folder :
       {fs::path(json.string() + "-bin"), json.parent_path() / recorded.parent_path().filename()}) {
    if (!fs::is_regular_file(folder / recorded.filename())) continue;
    auto samples = floats_in(folder / recorded.filename());
    const double sum = std::accumulate(samples.begin(), samples.end(), 0.0);
    if (std::abs(sum / static_cast<double>(samples.size()) / mean - 1) < 1e-5) return samples;
  }
  return {};
}

std::vector<double> medians_of_stretches(const std::vector<double>& samples) {
  std::vector<double> medians(std::min(samples.size(), most_stretches));
  const auto start = [&](std::size_t stretch) {
    return samples.begin() + static_cast<std::ptrdiff_t>(stretch * samples.size() / medians.size());
  };
  for (std::size_t stretch = 0; stretch < medians.size(); ++stretch) {
    medians[stretch] = median({start(stretch), start(stretch + 1)});
  }
  return medians;
}

// Without samples there is one time: the median, or the mean where an older nvbench gives no other.
std::vector<double> times_of(const Json& state, const fs::path& json) {
  for (const auto& [times, samples] : timings) {
    const auto mean = summary_seconds(state, std::string(times) + "mean");
    if (!mean) continue;
    if (const auto recorded = summary_text(state, samples, "filename")) {
      const auto saved = saved_samples(json, *recorded, *mean);
      if (!saved.empty()) return medians_of_stretches(saved);
    }
    return {summary_seconds(state, std::string(times) + "median").value_or(*mean)};
  }
  return {};
}

void add_state(const Json& state, Entry entry, Import& import) {
  if (field<bool>(state, "is_skipped")) {
    entry.error = field<std::string>(state, "skip_reason");
    // nvbench records an exception as a skip, and marks it only by how the reason starts.
    entry.skipped = !entry.error->starts_with("Unexpected error");
  } else if (const auto times = times_of(state, import.path); !times.empty()) {
    for (const double seconds : times) import.entries.emplace_back(entry).seconds = seconds;
    return;
  } else {
    entry.error = "nvbench recorded no time";
    entry.skipped = true;
  }
  import.entries.push_back(std::move(entry));
}

Facts nvbench_facts(const Json& root) {
  Facts facts;
  const Json arguments = root.at("meta").value("argv", Json());
  if (!arguments.empty())
    facts[fact::program] = fs::path(arguments.at(0).get<std::string>()).filename();
  std::set<std::string> gpus;
  for (const Json& device : root.value("devices", Json()))
    gpus.insert(field<std::string>(device, "name"));
  if (gpus.size() == 1) facts[fact::gpu_name] = *gpus.begin();
  return facts;
}

}  // namespace

std::optional<Import> import_nvbench(JsonFile& file) {
  if (!file.root.contains(Json::json_pointer("/meta/version/nvbench")) || !file.has_benchmarks()) {
    return std::nullopt;
  }
  if (const int major = field<int>(file.root.at("meta").at("version").at("json"), "major");
      major != 1) {
    throw InputError(
        fmt::format("umgate {} reads version 1 of nvbench's JSON, and this is version {}",
                    UMGATE_VERSION, major));
  }
  Import import{file.path, "", nvbench_facts(file.root), {}};
  std::map<std::string, std::size_t> uses;
  file.for_each_benchmark([&](const Json& benchmark) {
    for (const Json& state : benchmark.at("states")) {
      const auto axes = field<std::string>(state, "name");
      const auto name = field<std::string>(benchmark, "name") + (axes.empty() ? "" : "/" + axes);
      add_state(state, {.name = numbered_name(name, ++uses[name]), .line = file.line}, import);
    }
  });
  return import;
}

}  // namespace umgate
