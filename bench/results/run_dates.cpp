#include "results/run_dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include <umgate/error.hpp>

#include "results/result_reader.hpp"

namespace umgate {
namespace {

// How the name of a run's folder starts, with a 0 for each digit.
constexpr std::string_view stamp_shape = "00000000T000000.000Z-";

// Each of umgate's own results keeps the name that its folder was given at first.
std::optional<std::string> date_in_results(const fs::path& folder) {
  try {
    for (const auto& path : list_folder(folder)) {
      if (!has_extension(path, ".json") || !fs::is_regular_file(path)) continue;
      const Result result = read_result(path);
      if (const OwnResult* own = as_own(result)) return date_in_name(own->run).value_or(own->date);
    }
  } catch (const InputError&) {
    // Neither its name nor its files say that this folder is a run.
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> date_in_name(const std::string& name) {
  const auto found = std::ranges::search(name, stamp_shape, [](char c, char shape) {
    return shape == '0' ? std::isdigit(static_cast<unsigned char>(c)) != 0 : c == shape;
  });
  if (found.empty()) return std::nullopt;
  const std::string stamp(found.begin(), found.end());
  return fmt::format("{}-{}-{}:{}:{}", stamp.substr(0, 4), stamp.substr(4, 2), stamp.substr(6, 5),
                     stamp.substr(11, 2), stamp.substr(13, 7));
}

bool has_run_name(const fs::path& folder) {
  constexpr std::size_t mark_length = 8;
  const std::string name = folder.filename();
  return name.size() == stamp_shape.size() + mark_length &&
         name.find_first_not_of("0123456789abcdef", stamp_shape.size()) == std::string::npos &&
         date_in_name(name.substr(0, stamp_shape.size()));
}

std::vector<fs::path> list_runs(const fs::path& results) {
  if (!fs::is_directory(results)) return {};
  std::vector<std::tuple<std::string, bool, fs::path>> runs;
  for (const auto& path : list_folder(results)) {
    if (fs::is_symlink(path) || !fs::is_directory(path)) continue;
    const std::string name = path.filename();
    auto date = date_in_name(name);
    if (!date) date = date_in_results(path);
    // Of a run and a copy of it, the one that still has its own name comes last.
    if (date) runs.emplace_back(*date, has_run_name(path), path);
  }
  std::ranges::sort(runs);
  std::vector<fs::path> folders;
  folders.reserve(runs.size());
  for (auto& run : runs) folders.push_back(std::get<fs::path>(std::move(run)));
  return folders;
}

fs::path home_of(const fs::path& run) {
  fs::path home;
  for (const auto& part : run.lexically_normal().parent_path()) {
    // A person's words beside a date make it a folder of its own. What follows a Z is a random
    // mark.
    std::string stamp = part.string().substr(0, part.string().find('Z'));
    std::erase(stamp, '-');
    const bool dated = stamp.starts_with("20") && stamp.find_first_not_of("0123456789") >= 8 &&
                       stamp.size() >= 8 &&
                       stamp.find_first_not_of("0123456789T:_.") == std::string::npos;
    if (!dated) home /= part;
  }
  return home;
}

}  // namespace umgate
