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

// One way in which nvbench times a state, by the names in the tags of its summaries.
struct Timing {
  const char* metric;
  const char* kind;
  const char* clock;
};

// In the order of preference. nvbench's own comparison uses the cold time too.
constexpr std::array<Timing, 5> timings = {{{real_time_metric, "cold", "gpu"},
                                            {real_time_metric, "cpu_only", "cpu"},
                                            {real_time_metric, "batch", "gpu"},
                                            {cpu_time_metric, "cold", "cpu"},
                                            {cpu_time_metric, "cpu_only", "cpu"}}};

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

std::optional<double> summary_number(const Json& state, const std::string& tag) {
  const auto text = summary_text(state, tag, "value");
  if (!text) return std::nullopt;
  double number = 0;
  const char* end = text->data() + text->size();
  const auto [rest, failure] = std::from_chars(text->data(), end, number);
  if (failure != std::errc() || rest != end) {
    throw InputError(fmt::format("{} of '{}' is '{}', which is not a number", tag,
                                 field<std::string>(state, "name"), *text));
  }
  return number;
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

// The median, from the samples if they were saved, and the mean. An older nvbench gives no median.
void add_times(const Json& state, const Timing& timing, const fs::path& json,
               Benchmark& benchmark) {
  const std::string kind = timing.kind;
  const std::string tag = fmt::format("nv/{}/time/{}/", kind, timing.clock);
  const auto mean = summary_number(state, tag + "mean");
  if (!mean) return;
  const double count = summary_number(state, "nv/" + kind + "/sample_size").value_or(1);
  const double error = summary_number(state, tag + "stdev/relative").value_or(0) / std::sqrt(count);
  const auto recorded = summary_text(state, "nv/json/bin:nv/" + kind + "/sample_times", "filename");
  std::vector<double> medians;
  if (recorded) medians = medians_of_stretches(saved_samples(json, *recorded, *mean));
  if (const auto middle = summary_number(state, tag + "median"); middle && medians.empty())
    medians = {*middle};
  const auto add = [&](const char* statistic, std::vector<double> values) {
    // One sample has no deviation, which nvbench writes as infinity.
    benchmark.figures.push_back({timing.metric, kind + statistic, std::move(values),
                                 std::isfinite(error) ? error : 0, count});
  };
  if (!medians.empty()) add(" median", std::move(medians));
  add(" mean", {*mean});
}

// The two throughputs get Google Benchmark's names, and a user's own summaries keep their tags.
void add_counters(const Json& state, Benchmark& benchmark) {
  for (const Json& summary : state.at("summaries")) {
    const auto tag = field<std::string>(summary, "tag");
    std::string metric = tag;
    if (tag.ends_with("/bw/item_rate")) metric = "items_per_second";
    if (tag.ends_with("/bw/global/bytes_per_second")) metric = "bytes_per_second";
    if (metric.starts_with("nv/")) continue;
    for (const Json& datum : summary.value("data", Json())) {
      if (datum.at("name") == "value" && datum.value("type", "") != "string")
        benchmark.figures.push_back({metric, "mean", {summary_number(state, tag).value()}});
    }
  }
}

void add_state(const Json& state, Benchmark benchmark, Import& import) {
  Entry entry{.name = benchmark.name, .line = benchmark.line};
  if (field<bool>(state, "is_skipped")) {
    benchmark.error = field<std::string>(state, "skip_reason");
    // nvbench records an exception as a skip, and marks it only by how the reason starts.
    benchmark.skipped = !benchmark.error->starts_with("Unexpected error");
  } else {
    for (const Timing& timing : timings) add_times(state, timing, import.path, benchmark);
    benchmark.skipped = benchmark.figures.empty();
    if (benchmark.skipped) benchmark.error = "nvbench recorded no time";
    add_counters(state, benchmark);
  }
  entry.error = benchmark.error;
  entry.skipped = benchmark.skipped;
  for (const double seconds : entry.error ? std::vector{0.0} : benchmark.figures.front().values)
    import.entries.emplace_back(entry).seconds = seconds;
  import.listing.benchmarks.push_back(std::move(benchmark));
}

// The model of the GPU that a state ran on.
std::string gpu_of(const Json& root, const Json& state) {
  if (!root.contains("devices") || !state.contains("device")) return "";
  for (const Json& device : root.at("devices")) {
    if (device.value("id", Json()) == state.at("device")) return field<std::string>(device, "name");
  }
  return "";
}

Import nvbench_head(const JsonFile& file) {
  Import import{file.path, "", {}, {}};
  const Json& meta = file.root.at("meta");
  if (const Json arguments = meta.value("argv", Json()); !arguments.empty()) {
    import.listing.program = arguments.at(0).get<std::string>();
    import.facts[fact::program] = fs::path(import.listing.program).filename();
  }
  std::set<std::string> gpus;
  for (const Json& device : file.root.value("devices", Json()))
    gpus.insert(field<std::string>(device, "name"));
  if (gpus.size() == 1) import.facts[fact::gpu_name] = *gpus.begin();
  for (const char* key : {"string", "git_sha"}) {
    import.listing.context[std::string("nvbench.") + key] =
        field<std::string>(meta.at("version").at("nvbench"), key, "");
  }
  return import;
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
  Import import = nvbench_head(file);
  std::map<std::string, std::size_t> uses;
  std::set<std::string> titles;
  file.for_each_benchmark([&](const Json& benchmark) {
    const auto title = field<std::string>(benchmark, "name");
    // nvbench finds only the first benchmark of a name, and reads a number as a position.
    const bool selectable = titles.insert(title).second && title.find_first_of("0123456789") != 0;
    for (const Json& state : benchmark.at("states")) {
      const auto axes = field<std::string>(state, "name");
      const auto name = axes.empty() ? title : fmt::format("{}/{}", title, axes);
      add_state(state,
                {.name = numbered_name(name, ++uses[name]),
                 .selector = selectable ? title : "",
                 .gpu = gpu_of(file.root, state),
                 .device = axes.starts_with("Device=") ? axes.substr(0, axes.find(' ')) : "",
                 .line = file.line},
                import);
    }
  });
  return import;
}

}  // namespace umgate
