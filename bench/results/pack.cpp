#include "results/pack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <utility>

#include "results/kept_verdict.hpp"
#include "results/result_reader.hpp"
#include "results/run_dates.hpp"

namespace umgate {
namespace {

constexpr std::size_t pack_size_limit = 64U << 20U;
constexpr int digits_kept = 5;

// What nearly every result has, and a pack therefore leaves out.
Json usual_processes() {
  return Json::array({{{"end", "exit 0"}, {"disturbances", Json::array()}, {"neighbour", false}}});
}

template <typename Read>
auto with_json_of(const fs::path& file, Read read) {
  const std::string text = read_file(file, pack_size_limit);
  try {
    return read(Json::parse(text));
  } catch (const Json::exception& failure) {
    throw InputError(file.string() + ": is no packed run: " + json_cause(failure));
  }
}

SharedFiles shared_files_in(const Json& root, const fs::path& pack) {
  if (root.at("format") != 1) {
    throw InputError(pack.string() + ": is of a newer format; use a newer umgate");
  }
  const auto beside = [&](const char* key) {
    if (!root.contains(key)) return fs::path();
    fs::path file = pack.parent_path() / fs::path(root.at(key).get<std::string>()).filename();
    if (fs::is_regular_file(file)) return file;
    throw InputError(fmt::format("{}: needs {}, which is missing; copy it with the pack",
                                 pack.string(), file.string()));
  };
  return {beside("declarations"), beside("verdict")};
}

std::string write_shared(const fs::path& run_folder, const std::string& text) {
  std::string name = hash_of(text) + shared_extension;
  write_in_place_of(run_folder, run_folder.parent_path() / name, text);
  return name;
}

// Adds each arm's name and bytes to `arms`, and returns its times: a power of ten, and for each
// process the multiples of it. Arms are measured in any order, so they are sorted.
Json packed_times(const Attempt& attempt, Json& arms) {
  std::map<std::pair<std::string, double>, std::vector<const Sample*>> by_arm;
  for (const Sample& sample : attempt.samples)
    by_arm[{sample.name, sample.bytes}].push_back(&sample);
  Json all = Json::array();
  for (const auto& [arm, samples] : by_arm) {
    double least = HUGE_VAL;
    for (const Sample* sample : samples)
      least = std::min(least, checked_seconds(*sample, attempt.path));
    const int exponent = static_cast<int>(std::floor(std::log10(least))) + 1 - digits_kept;
    Json lists(attempt.processes.size(), Json::array());
    for (const Sample* sample : samples) {
      Json& list = lists.at(sample->process);
      const double units = sample->seconds / std::pow(10, exponent);
      if (sample->round != list.size() || sample->error || units > 1e15) {
        throw InputError(attempt.path.string() + ": its samples are not those of whole rounds");
      }
      list.push_back(std::llround(units));
    }
    arms.push_back(Json::array({arm.first, arm.second}));
    all.push_back(Json::array({exponent, lists}));
  }
  return all;
}

void add_times(Attempt& attempt, const Json& arms, const Json& packed) {
  for (std::size_t place = 0; place < arms.size(); ++place) {
    const Json& times = packed.at("times").at(place);
    const double unit = std::pow(10, times.at(0).get<int>());
    Sample sample{{arms.at(place).at(0).get<std::string>()}, arms.at(place).at(1).get<double>()};
    for (; sample.process < attempt.processes.size(); ++sample.process) {
      sample.round = 0;
      for (const Json& units : times.at(1).at(sample.process)) {
        sample.seconds = units.get<double>() * unit;
        attempt.samples.push_back(sample);
        ++sample.round;
      }
    }
  }
  for (std::size_t process = 0; process < attempt.processes.size(); ++process) {
    attempt.processes[process].memory_latency =
        packed.at("latency_ps").at(process).get<double>() / 1e12;
  }
}

// Moves what differs from run to run out of `own`, the result's context.
Json packed_result(const Result& result, Json& own, Json& arms) {
  Json packed = {{"date", as_own(result)->date}};
  const auto* attempt = std::get_if<Attempt>(&result);
  if (attempt == nullptr) return packed;
  packed["times"] = packed_times(*attempt, arms);
  for (const Process& process : attempt->processes) {
    packed["latency_ps"].push_back(std::llround(process.memory_latency * 1e12));
  }
  for (Json& process : own["processes"]) process.erase("memory_latency_ns");
  for (const auto& [key, usual] :
       {std::pair("notes", Json::array()), {"processes", usual_processes()}}) {
    if (own[key] != usual) packed["own"][key] = std::exchange(own[key], usual);
  }
  return packed;
}

Result parse_context(Json own, const Json& changes, const fs::path& pack) {
  own.update(changes);
  Json root = {{"benchmarks", Json::array()}};
  root["context"]["umgate"] = std::move(own);
  return parse_result(root.dump(), pack);
}

}  // namespace

// FNV-1a, since std::hash may differ between libraries.
std::string hash_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

bool is_pack(const fs::path& path) {
  if (path.extension() != pack_extension) return false;
  if (date_in_name(path.filename())) return true;
  // Other programs use the extension too, so one that was renamed is known by how it starts.
  constexpr std::string_view first_key = R"({"declarations":")";
  std::string start(first_key.size(), ' ');
  if (fs::is_regular_file(path)) std::ifstream(path).read(start.data(), std::ssize(start));
  return start == first_key;
}

void write_pack(const fs::path& run_folder) {
  std::vector<std::pair<fs::path, Result>> results;
  Facts common;
  for (const auto& path : list_folder(run_folder)) {
    if (!has_extension(path, ".json")) continue;
    const OwnResult* own = as_own(results.emplace_back(path, read_result(path)).second);
    if (own == nullptr || own->run != as_own(results.front().second)->run) {
      throw InputError(path.string() + ": is not of this run");
    }
    if (results.size() == 1) common = own->facts;
    std::erase_if(common, [&](const auto& fact) {
      return !own->facts.contains(fact.first) || own->facts.at(fact.first) != fact.second;
    });
  }
  if (results.empty() || !lost_results(run_folder).empty()) {
    throw InputError(run_folder.string() + ": results are missing");
  }
  Json declarations = Json::array();
  Json pack = {
      {"format", 1}, {"run", as_own(results.front().second)->run}, {"environment", common}};
  for (const auto& [path, result] : results) {
    Json own = with_json_of(path, [](const Json& root) { return root.at("context").at("umgate"); });
    own["run"] = "";
    for (const auto& fact : common) own["environment"].erase(fact.first);
    Json arms = Json::array();
    pack["results"].push_back(packed_result(result, own, arms));
    declarations.push_back({{"own", own}, {"arms", arms}});
  }
  pack["declarations"] = write_shared(run_folder, declarations.dump() + '\n');
  if (const fs::path kept = kept_verdict_path(run_folder); fs::exists(kept)) {
    pack["verdict"] = write_shared(run_folder, kept_verdict_without_reports(run_folder));
  }
  const fs::path file = run_folder.string() + pack_extension;
  write_in_place_of(run_folder, file, pack.dump() + '\n');
  // The folder is about to go, so its pack must be known to be readable.
  PackReader().read(file);
}

SharedFiles shared_files_of(const fs::path& pack) {
  return with_json_of(pack, [&](const Json& root) { return shared_files_in(root, pack); });
}

Run PackReader::read(const fs::path& pack) {
  return with_json_of(pack, [&](const Json& root) {
    const fs::path file = shared_files_in(root, pack).declarations;
    Json& declarations = shared_[file];
    if (declarations.is_null()) declarations = with_json_of(file, [](Json all) { return all; });
    if (declarations.size() != root.at("results").size()) {
      throw InputError(fmt::format("{}: does not match {}", pack.string(), file.string()));
    }
    const auto common = root.at("environment").get<Facts>();
    Run run{pack};
    for (std::size_t index = 0; index < declarations.size(); ++index) {
      const Json& packed = root.at("results").at(index);
      const Json changes = packed.value("own", Json::object());
      const std::string key =
          fmt::format("{} {} {}", file.filename().string(), index, changes.dump());
      if (!contexts_.contains(key)) {
        contexts_.emplace(key, parse_context(declarations.at(index).at("own"), changes, pack));
      }
      Result result = contexts_.at(key);
      auto* attempt = std::get_if<Attempt>(&result);
      if (attempt != nullptr) add_times(*attempt, declarations.at(index).at("arms"), packed);
      OwnResult& own =
          attempt != nullptr ? static_cast<OwnResult&>(*attempt) : std::get<Inspection>(result);
      own.path = pack;
      own.run = root.at("run").get<std::string>();
      own.date = packed.at("date").get<std::string>();
      Facts all = common;
      all.merge(own.facts);
      own.facts = std::move(all);
      run.add(std::move(result));
    }
    return run;
  });
}

}  // namespace umgate
