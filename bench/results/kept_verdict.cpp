#include "results/kept_verdict.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <umgate/error.hpp>

#include "results/pack.hpp"

namespace umgate {
namespace {

constexpr std::size_t size_limit = 64U << 20U;

// A damaged file is left to read_kept_verdict, so that --rejudge can do without it.
Json kept_json(const fs::path& run_folder) {
  const fs::path path = kept_verdict_path(run_folder);
  return fs::is_regular_file(path) ? Json::parse(read_file(path, size_limit), nullptr, false)
                                   : Json();
}

std::string kept_text(const Json& root) {
  return root.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

fs::path kept_verdict_path(const fs::path& run_folder) {
  return is_pack(run_folder) ? shared_files_of(run_folder).verdict : run_folder / "umgate.verdict";
}

void write_kept_verdict(const fs::path& run_folder, const KeptVerdict& kept) {
  auto files = nlohmann::json::array();
  for (const auto& [path, text] : kept.thresholds)
    files.push_back({{"path", path}, {"text", text}});
  auto results = nlohmann::json::array();
  for (const auto& path : list_folder(run_folder)) {
    if (has_extension(path, ".json")) results.push_back(path.filename().string());
  }
  nlohmann::json root = {{"format", 1},           {"verdict", kept.verdict},
                         {"strict", kept.strict}, {"require", kept.require},
                         {"results", results},    {"thresholds", files}};
  if (kept.must_catch) root["must_catch"] = *kept.must_catch;
  replace_file(kept_verdict_path(run_folder), kept_text(root));
}

std::optional<KeptVerdict> read_kept_verdict(const fs::path& run_folder) {
  const fs::path path = kept_verdict_path(run_folder);
  if (!fs::is_regular_file(path)) return std::nullopt;
  try {
    const auto root = nlohmann::json::parse(read_file(path, size_limit));
    if (root.at("format") != 1) {
      throw InputError(path.string() + ": is of a newer format; use a newer umgate, or --rejudge");
    }
    KeptVerdict kept{root.at("verdict").get<std::string>(), root.at("strict").get<bool>(),
                     root.at("require").get<std::vector<std::string>>()};
    if (root.contains("must_catch")) kept.must_catch = root.at("must_catch").get<double>();
    for (const auto& file : root.at("thresholds")) {
      kept.thresholds.push_back(
          {file.at("path").get<std::string>(), file.at("text").get<std::string>()});
    }
    return kept;
  } catch (const nlohmann::json::exception& failure) {
    throw InputError(fmt::format("{}: is not a kept verdict ({}); --rejudge does without it",
                                 path.string(), failure.what()));
  }
}

void write_run_report(const fs::path& file, const std::string& text) {
  replace_file(file, text);
  Json root = kept_json(file.parent_path());
  if (!root.is_object()) return;
  root["reports"][file.filename().string()] = hash_of(text);
  replace_file(kept_verdict_path(file.parent_path()), kept_text(root));
}

bool is_run_report(const fs::path& file) {
  const std::string name = file.filename();
  if (name != "summary.txt" && name != "summary.md" && name != "report.html") return false;
  const std::string text = read_file(file, size_limit);
  if (const Json root = kept_json(file.parent_path()); root.contains("reports")) {
    return root["reports"].contains(name) && root["reports"][name] == hash_of(text);
  }
  // Earlier releases recorded nothing, and wrote all three together.
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  return fs::exists(file.parent_path() / "summary.txt") &&
         (has("\nverdict: ") || text.starts_with("## umgate: ") || has("<title>umgate: "));
}

std::string kept_verdict_without_reports(const fs::path& run_folder) {
  Json root = kept_json(run_folder);
  if (!root.is_object()) throw InputError(kept_verdict_path(run_folder).string() + ": is damaged");
  root.erase("reports");
  return kept_text(root);
}

std::vector<std::string> lost_results(const fs::path& run_folder) {
  const Json root = kept_json(run_folder);
  if (!root.contains("results")) return {};
  std::vector<std::string> lost;
  for (const auto& name : root["results"]) {
    if (name.is_string() && !fs::exists(run_folder / name.get<std::string>())) lost.push_back(name);
  }
  return lost;
}

}  // namespace umgate
