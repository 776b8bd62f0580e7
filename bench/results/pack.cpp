#include "results/pack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "results/kept_verdict.hpp"
#include "results/result_reader.hpp"
#include "results/run_dates.hpp"

namespace umgate {
namespace {

constexpr std::size_t pack_size_limit = 64U << 20U;
constexpr double microseconds = 1e6;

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

std::string write_shared(const fs::path& folder, const std::string& text) {
  std::string name = hash_of(text) + shared_extension;
  replace_file(folder / name, text);
  return name;
}

// Adds each arm's name and bytes to `arms`, and returns its times, a list for each process.
Json packed_times(const Attempt& attempt, Json& arms) {
  Json times = Json::array();
  for (const Sample& sample : attempt.samples) {
    const Json arm = Json::array({sample.name, sample.bytes});
    const auto place =
        static_cast<std::size_t>(std::find(arms.begin(), arms.end(), arm) - arms.begin());
    arms[place] = arm;
    Json& list = times[place][sample.process];
    if (sample.round != list.size() || sample.error) {
      throw InputError(attempt.path.string() + ": its samples are not those of whole rounds");
    }
    list.push_back(
        std::stod(fmt::format("{:.5g}", checked_seconds(sample, attempt.path) * microseconds)));
  }
  return times;
}

void add_times(Attempt& attempt, const Json& arms, const Json& times) {
  for (std::size_t place = 0; place < arms.size(); ++place) {
    Sample sample{{arms[place].at(0).get<std::string>()}, arms[place].at(1).get<double>()};
    for (; sample.process < std::min(times.at(place).size(), attempt.processes.size());
         ++sample.process) {
      sample.round = 0;
      for (const Json& time : times.at(place).at(sample.process)) {
        sample.seconds = time.get<double>() / microseconds;
        attempt.samples.push_back(sample);
        ++sample.round;
      }
    }
  }
}

}  // namespace

// FNV-1a, since std::hash may differ between libraries.
std::string hash_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

bool is_pack(const fs::path& path) {
  return path.extension() == pack_extension && date_in_name(path.filename());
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
    Json packed = {{"date", as_own(result)->date}};
    for (const char* key : {"environment", "notes", "processes"}) {
      if (!own.contains(key) || own[key].empty()) continue;
      packed["own"][key] = own[key];
      own[key].clear();
    }
    Json arms = Json::array();
    if (const auto* attempt = std::get_if<Attempt>(&result))
      packed["us"] = packed_times(*attempt, arms);
    declarations.push_back({{"own", own}, {"arms", arms}});
    pack["results"].push_back(std::move(packed));
  }
  const fs::path folder = run_folder.parent_path();
  pack["declarations"] = write_shared(folder, declarations.dump() + '\n');
  if (const fs::path kept = kept_verdict_path(run_folder); fs::exists(kept)) {
    pack["verdict"] = write_shared(folder, kept_verdict_without_reports(run_folder));
  }
  replace_file(run_folder.string() + pack_extension, pack.dump() + '\n');
}

SharedFiles shared_files_of(const fs::path& pack) {
  return with_json_of(pack, [&](const Json& root) { return shared_files_in(root, pack); });
}

Run PackReader::read(const fs::path& pack) {
  return with_json_of(pack, [&](const Json& root) {
    const fs::path file = shared_files_in(root, pack).declarations;
    Json& declarations = shared_[file];
    if (declarations.is_null()) declarations = with_json_of(file, [](Json all) { return all; });
    const auto common = root.at("environment").get<Facts>();
    Run run{pack};
    for (std::size_t index = 0; index < declarations.size(); ++index) {
      const Json& packed = root.at("results").at(index);
      Json own = declarations.at(index).at("own");
      if (packed.contains("own")) own.update(packed.at("own"));
      own["run"] = root.at("run");
      Json file_root = {{"benchmarks", Json::array()}};
      file_root["context"]["date"] = packed.at("date");
      file_root["context"]["umgate"] = std::move(own);
      Result result = parse_result(file_root.dump(), pack);
      auto* attempt = std::get_if<Attempt>(&result);
      if (attempt != nullptr)
        add_times(*attempt, declarations.at(index).at("arms"), packed.at("us"));
      Facts& facts = attempt != nullptr ? attempt->facts : std::get<Inspection>(result).facts;
      Facts all = common;
      all.merge(facts);
      facts = std::move(all);
      run.add(std::move(result));
    }
    return run;
  });
}

}  // namespace umgate
