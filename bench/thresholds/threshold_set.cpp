#include "thresholds/threshold_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include <umgate/error.hpp>

#include "support/patterns.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

bool is_class(const ThresholdFile& file) {
  const fs::path stem = file.path.stem();
  return !file.calibration && (stem == "discrete" || stem == "coherent" || stem == "integrated");
}

bool lists(const ThresholdFile& file, const std::string& gpu) {
  return std::ranges::any_of(file.gpus, [&](const auto& name) { return same_gpu(name, gpu); });
}

// A calibration that is named by itself also judges results that do not say where they are from.
bool is_of_another_gpu(const ThresholdFile& file, const Facts& facts) {
  const auto differs = [&](const std::string& own, const char* key) {
    return !own.empty() && facts.contains(key) && own != facts.at(key);
  };
  const Calibration& key = file.calibration.value();
  if (!key.uuid.empty() && facts.contains(fact::gpu_uuid)) return differs(key.uuid, fact::gpu_uuid);
  return differs(key.machine, fact::machine) ||
         (!file.gpus.empty() && facts.contains(fact::gpu_name) &&
          !lists(file, facts.at(fact::gpu_name)));
}

// The runs of letters and digits in a name, in lower case and without the maker's name.
std::set<std::string> name_words(std::string name) {
  for (char& c : name) {
    const auto code = static_cast<unsigned char>(c);
    c = std::isalnum(code) != 0 ? static_cast<char>(std::tolower(code)) : ' ';
  }
  std::istringstream stream(name);
  std::set<std::string> words(std::istream_iterator<std::string>(stream), {});
  words.erase("nvidia");
  return words;
}

// "T4" and "Tesla-T4" nearly name a Tesla T4, and "T400" does not.
bool nearly_names(const std::string& listed, const std::string& gpu) {
  const auto some = name_words(listed);
  return !some.empty() && std::ranges::includes(name_words(gpu), some);
}

// The GPU that both files claim, if there is one.
std::string contested(const ThresholdFile& one, const ThresholdFile& other) {
  if (is_class(one) != is_class(other)) return "";
  if (one.calibration.has_value() != other.calibration.has_value()) return "";
  if (one.calibration) {
    if (one.calibration->uuid != other.calibration->uuid) return "";
    if (!one.calibration->uuid.empty()) return one.calibration->uuid;
    if (one.calibration->machine != other.calibration->machine) return "";
  }
  const auto both = std::ranges::find_if(one.gpus, [&](auto& gpu) { return lists(other, gpu); });
  return both == one.gpus.end() ? "" : *both;
}

void refuse_rivals(const ThresholdFile& file, const ThresholdFile& other) {
  if (const auto gpu = contested(file, other); !gpu.empty()) {
    throw InputError(fmt::format("{}:{}: '{}' already has a file, {}:{}; keep one",
                                 file.path.string(), file.gpus_line, gpu, other.path.string(),
                                 other.gpus_line));
  }
}

// Such a file only adds to the others, so naming it does not replace the search for limits.
bool sets_no_limits(const ThresholdFile& file) {
  return file.calibration ||
         (!file.benchmarks.empty() && file.bounds.empty() && file.extends.empty());
}

std::vector<fs::path> toml_files(const fs::path& folder) {
  auto paths = list_folder(folder);
  std::erase_if(paths, [](const fs::path& path) { return !has_extension(path, ".toml"); });
  return paths;
}

// A folder that gives no bounds, or fewer than it seems to, must not pass for one that does.
std::vector<std::string> unread_in(const fs::path& folder) {
  std::vector<std::string> notes;
  if (toml_files(folder).empty()) notes.push_back(folder.string() + " holds no .toml file");
  for (const auto& entry : list_folder(folder)) {
    std::error_code unreadable;
    const bool has_files =
        std::ranges::any_of(fs::directory_iterator(entry, unreadable),
                            [](auto& inner) { return has_extension(inner.path(), ".toml"); });
    if (has_files) notes.push_back(entry.string() + " was not used: subfolders are not searched");
  }
  return notes;
}

}  // namespace

bool calibration_fits(const ThresholdFile& file, const Facts& facts, bool simulated) {
  const Calibration& key = file.calibration.value();
  if (key.simulated != simulated) return false;
  if (!key.uuid.empty()) return key.uuid == value_of(facts, fact::gpu_uuid);
  if (!file.gpus.empty() && !lists(file, value_of(facts, fact::gpu_name))) return false;
  return key.machine.empty() || key.machine == value_of(facts, fact::machine);
}

Thresholds::Thresholds(const std::vector<fs::path>& paths, const fs::path& shipped) {
  std::ranges::copy_if(paths, std::back_inserter(folder_paths_),
                       [](const fs::path& path) { return fs::is_directory(path); });
  files_only_ = !paths.empty() && folder_paths_.empty();
  for (const auto& path : folder_paths_) {
    std::ranges::copy(unread_in(path), std::back_inserter(folder_notes_));
  }
  folder_paths_.push_back(shipped);
  for (const auto& path : paths) {
    if (!fs::is_directory(path)) named_.push_back(load(path));
  }
  search_folders_ = !files_only_ || std::ranges::all_of(named_, [](const File& file) {
    return sets_no_limits(*file);
  });
  if (!search_folders_) return;
  for (const auto& path : folder_paths_) {
    Folder& folder = folders_.emplace_back();
    for (const auto& entry : toml_files(path)) {
      const File file = load(entry);
      for (const File& earlier : folder) refuse_rivals(*file, *earlier);
      folder.push_back(file);
    }
  }
}

Thresholds::File Thresholds::load(const fs::path& path, std::vector<fs::path> trail) {
  std::error_code unresolved;  // A pipe has no canonical path, and reading reports the rest.
  fs::path identity = fs::canonical(path, unresolved);
  if (unresolved) identity = path;
  if (loaded_.contains(identity)) return loaded_.at(identity);
  auto file = std::make_shared<const ThresholdFile>(read_threshold_file(path));
  if (!file->extends.empty()) {
    const fs::path base = find_base(*file);
    trail.push_back(identity);
    if (std::ranges::count(trail, fs::canonical(base)) > 0) {
      throw InputError(fmt::format("{}:{}: extends = \"{}\" closes a cycle", path.string(),
                                   file->extends_line, file->extends));
    }
    bases_[file] = load(base, std::move(trail));
  }
  for (const auto& bound : file->bounds) {
    if (bound.entries) entries_.insert({bound.entries->numerator, bound.entries->denominator});
  }
  return loaded_[identity] = file;
}

void Thresholds::add(ThresholdFile calibration) {
  const auto file = std::make_shared<const ThresholdFile>(std::move(calibration));
  bool replaced = false;
  const auto replace_in = [&](Folder& files) {
    for (File& other : files) {
      std::error_code absent;
      if (!fs::equivalent(other->path, file->path, absent)) continue;
      if (bases_.contains(other)) bases_[file] = bases_.at(other);
      other = file;
      replaced = true;
    }
  };
  replace_in(named_);
  std::ranges::for_each(folders_, replace_in);
  if (!replaced) {
    for (const Folder& folder : folders_) {
      for (const File& other : folder) {
        std::error_code absent;
        if (fs::equivalent(fs::absolute(other->path).parent_path(),
                           fs::absolute(file->path).parent_path(), absent) &&
            has_extension(file->path, ".toml")) {
          refuse_rivals(*file, *other);
        }
      }
    }
    folders_.insert(folders_.begin(), {file});
  }
  for (const auto& bound : file->bounds) {
    if (bound.entries) entries_.insert({bound.entries->numerator, bound.entries->denominator});
  }
}

// Beside the file, then in each folder. A user's discrete.toml can so extend the shipped one.
fs::path Thresholds::find_base(const ThresholdFile& file) const {
  const std::string name = file.extends + (has_extension(file.extends, ".toml") ? "" : ".toml");
  std::vector<fs::path> places = folder_paths_;
  places.insert(places.begin(), fs::absolute(file.path).parent_path());
  fs::path itself;
  for (const auto& place : places) {
    if (!fs::is_regular_file(place / name)) continue;
    std::error_code piped;
    if (!fs::equivalent(place / name, file.path, piped)) return place / name;
    itself = file.path;
  }
  if (!itself.empty()) return itself;
  std::vector<std::string> valid;
  for (const auto& place : places) {
    for (const auto& path : toml_files(place)) valid.push_back(path.stem());
  }
  throw InputError(fmt::format("{}:{}: {}", file.path.string(), file.extends_line,
                               unknown_word("file to extend", file.extends, valid)));
}

bool Thresholds::uses_entry(const std::string& name) const {
  return std::ranges::any_of(
      entries_, [&](const std::string& entry) { return match_pattern(entry, name).has_value(); });
}

void Thresholds::check_ratios(const std::set<std::string>& known) const {
  std::set<std::string> defined;
  for (const auto& [path, file] : loaded_) {
    for (const auto& bound : file->bounds) {
      // A limit must name the entries itself, but a waiver may refer to a ratio by its name alone.
      if (bound.entries) defined.insert(bound.id);
    }
  }
  for (const auto& [path, file] : loaded_) {
    for (const auto& bound : file->bounds) {
      const bool written = file->calibration && !bound.is<Limit>();
      if (written || bound.entries || (bound.is<Waiver>() && defined.contains(bound.id)) ||
          known.contains(bound.id))
        continue;
      throw InputError(fmt::format("{}:{}: {}", bound.file.string(), bound.line,
                                   unknown_word("ratio", bound.id, {known.begin(), known.end()})));
    }
  }
}

// A file that names no GPU would otherwise apply to none, and bound nothing without a word.
bool Thresholds::is_general(const File& file) const {
  const bool is_base = std::ranges::any_of(bases_, [&](auto& link) { return link.second == file; });
  return file->gpus.empty() && !file->calibration && !is_class(*file) && !is_base;
}

// The attributes decide. Without them, class files list the names that belong to them.
std::string Thresholds::class_of(const Facts& facts) const {
  if (facts.contains(fact::gpu_class)) return value_of(facts, fact::gpu_class);
  for (const Folder& folder : folders_) {
    for (const File& file : folder) {
      if (is_class(*file) && lists(*file, value_of(facts, fact::gpu_name))) {
        return file->path.stem();
      }
    }
  }
  return "discrete";
}

std::vector<Thresholds::File> Thresholds::search(const Facts& facts, bool simulated) const {
  const std::string share = value_of(facts, fact::gpu_share);
  const bool whole_card = share != "MIG slice" && share != "vGPU";
  const std::string gpu_class = class_of(facts);
  std::vector<File> calibrations;
  File by_name;
  File by_class;
  std::vector<File> found;
  for (const Folder& folder : folders_) {
    for (const File& file : folder) {
      if (file->calibration) {
        if (calibration_fits(*file, facts, simulated)) calibrations.push_back(file);
      } else if (is_class(*file)) {
        if (!by_class && file->path.stem() == gpu_class) by_class = file;
      } else if (!by_name && whole_card && lists(*file, value_of(facts, fact::gpu_name))) {
        found.push_back(by_name = file);
      }
    }
    std::ranges::copy_if(folder, std::back_inserter(found),
                         [&](const File& file) { return is_general(file); });
  }
  found.insert(found.begin(), calibrations.begin(), calibrations.end());
  if (by_class) found.push_back(by_class);
  return found;
}

Bounds Thresholds::select(const Facts& facts, bool simulated) const {
  Bounds bounds;
  const auto add = [&](File file, bool with_classes) {
    for (; file; file = bases_.contains(file) ? bases_.at(file) : nullptr) {
      if (is_class(*file) && !with_classes) return;
      if (file->calibration && file->calibration->simulated && !simulated) {
        if (!calibrations_) continue;
        throw InputError(file->path.string() + ": a simulated calibration judges no real result");
      }
      if (file->calibration && is_of_another_gpu(*file, facts)) continue;
      if (std::ranges::count(bounds.files, file) == 0) bounds.files.push_back(file);
    }
  };
  for (const File& file : named_) add(file, !search_folders_ || !file->calibration);
  // Classes come last, even one that a nearer file extends: they are the widest bounds of all.
  const bool unnamed_gpu = files_only_ && search_folders_ && !facts.contains(fact::gpu_name);
  const auto found = unnamed_gpu ? std::vector<File>() : search(facts, simulated);
  for (const File& file : found) add(file, false);
  if (!found.empty() && is_class(*found.back())) add(found.back(), true);
  for (const auto& files : {found, named_}) {
    for (const File& file : files) add(file, true);
  }
  bounds.notes = notes_for(facts, bounds);
  bounds.limits_only = !calibrations_;
  return bounds;
}

std::vector<std::string> Thresholds::notes_for(const Facts& facts, const Bounds& chosen) const {
  std::vector<std::string> notes = folder_notes_;
  const std::string gpu = value_of(facts, fact::gpu_name);
  if (gpu.empty()) return notes;
  const auto is_calibration = [](auto& entry) { return entry.second->calibration.has_value(); };
  if (calibrations_ && chosen.calibrations().empty() &&
      std::ranges::any_of(loaded_, is_calibration)) {
    notes.emplace_back(
        "there are calibrations, but none for this GPU's UUID or --machine, so a small loss "
        "passes; "
        "a new card needs its own: umgate calibrate");
  }
  if (!search_folders_) return notes;
  // A name that CUDA gave is spelled rightly. One that was typed may not be.
  if (!facts.contains(fact::gpu_class) &&
      std::ranges::none_of(chosen.files, [&](const File& file) { return lists(*file, gpu); })) {
    notes.push_back("no threshold file lists '" + gpu + "', so its class's wide bounds apply");
  }
  // The last folder is the shipped one, whose files are meant to be hidden by a user's.
  for (const Folder& folder : folders_) {
    for (const File& file : folder) {
      if (file->calibration || is_class(*file) || std::ranges::count(chosen.files, file) > 0)
        continue;
      const bool exact = lists(*file, gpu);
      const auto near =
          std::ranges::find_if(file->gpus, [&](auto& name) { return nearly_names(name, gpu); });
      if (near == file->gpus.end() || (exact && &folder == &folders_.back())) continue;
      notes.push_back(
          fmt::format("{}:{} was not used: {}", file->path.string(), file->gpus_line,
                      exact ? "a nearer file lists this GPU too, or the GPU is not a whole card"
                            : fmt::format("it lists '{}', and this GPU is '{}'", *near, gpu)));
    }
  }
  return notes;
}

}  // namespace umgate
