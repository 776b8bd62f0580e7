#include "report/anonymize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

namespace umgate {
namespace {

bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

// The length of the GPU's UUID that `text` starts with, whole or shortened, or 0.
std::size_t uuid_length(std::string_view text) {
  constexpr std::size_t shortest = std::string_view("GPU-01234567").size();
  if (!text.starts_with("GPU-") && !text.starts_with("MIG-")) return 0;
  const std::string_view digits =
      text.substr(0, text.find_first_not_of("0123456789abcdefABCDEF-", 4));
  const std::size_t length = digits.find_last_not_of('-') + 1;
  return length >= shortest ? length : 0;
}

// Which words are private, and what stands for each.
class Pseudonyms {
 public:
  // The name that stands for `secret`, which is the next one of its kind if it has none yet.
  const std::string& add(const std::string& secret, const std::string& kind) {
    if (const auto known = names_.find(secret); known != names_.end()) return known->second;
    return assign(secret, fmt::format("{}-{}", kind, ++counts_[kind]));
  }

  const std::string& assign(const std::string& secret, const std::string& name) {
    lengths_.insert(secret.size());
    return names_.try_emplace(secret, name).first->second;
  }

  // Replaces whole words only, so that a host called "vm" leaves "nvidia_uvm" alone.
  void apply(std::string& text) {
    std::string clean;
    for (std::size_t at = 0; at < text.size();) {
      const std::string_view rest = std::string_view(text).substr(at);
      const bool starts = at == 0 || !in_word(text[at - 1]);
      const std::size_t length = starts ? secret_length(rest) : 0;
      if (length == 0) {
        clean += text[at++];
      } else {
        clean += add(std::string(rest.substr(0, length)), "GPU");
        at += length;
      }
    }
    text = std::move(clean);
  }

 private:
  [[nodiscard]] std::size_t secret_length(std::string_view text) const {
    for (const std::size_t length : lengths_) {
      const bool ends = length == text.size() || (length < text.size() && !in_word(text[length]));
      if (ends && names_.contains(text.substr(0, length))) return length;
    }
    return uuid_length(text);
  }

  std::map<std::string, std::string, std::less<>> names_;
  std::set<std::size_t, std::greater<>> lengths_;
  std::map<std::string, std::size_t> counts_;
};

class Anonymizer {
 public:
  // Every run is learnt before anything is cleaned, since one run's text may speak of another.
  void learn(const std::vector<JudgedRun>& runs) {
    for (const JudgedRun& run : runs) {
      learn_names(run.facts);
      const std::string& name = paths_.add(run.path.string(), "run");
      if (std::ranges::any_of(run.path.native(), in_word)) words_.assign(run.path.string(), name);
      for (const auto& file : run.bounds.files) learn_file(*file);
    }
  }

  void learn_host(const std::string& name) {
    if (name.empty() || name == unknown) return;
    const std::string pseudonym = words_.add(name, "host");
    // Messages and file names often have a host's name without its domain.
    const std::size_t dot = name.find('.');
    if (dot != std::string::npos && std::isalpha(static_cast<unsigned char>(name[0])) != 0) {
      words_.assign(name.substr(0, dot), pseudonym);
    }
  }

  template <typename Item>
  void clean(std::vector<Item>& items) {
    for (Item& item : items) clean(item);
  }

  void clean(Comparison& comparison) {
    clean(comparison.before);
    clean(comparison.after);
    clean(comparison.ratios);
    clean(comparison.entries);
    clean(comparison.changes);
    clean(comparison.problems);
    clean(comparison.causes);
    clean(comparison.coverage.consents);
    clean(comparison.notes);
  }

 private:
  using File = std::shared_ptr<const ThresholdFile>;

  void clean(JudgedRun& run) {
    run.path = paths_.add(run.path.string(), "run");
    clean(run.facts);
    clean(run.reason);
    clean(run.notes);
    clean(run.problems);
    clean(run.causes);
    clean(run.changes);
    clean(run.coverage.consents);
    clean(run.bounds.notes);
    for (auto& file : run.bounds.files) file = cleaned(file);
    for (auto& scenario : run.scenarios) {
      clean(scenario.reason);
      clean(scenario.notes);
      clean(scenario.disturbances);
      for (auto& ratio : scenario.ratios) clean(ratio);
    }
  }

  void learn_names(const Facts& facts) {
    learn_host(value_of(facts, fact::host));
    learn_host(value_of(facts, fact::machine));
    if (facts.contains(fact::against)) words_.assign(facts.at(fact::against), "another-umgate");
  }

  // A file of limits keeps its own name, which says what kind of GPU it is for.
  void learn_file(const ThresholdFile& file) {
    if (file_names_.contains(file.path)) return;
    std::string name = file.path.filename().string();
    if (file.calibration) {
      learn_names(file.calibration->facts);
      learn_host(file.calibration->machine);
      name = words_.assign(name, paths_.add(name, "calibration") + ".toml");
    }
    file_names_.emplace(file.path, name);
    if (file.path.has_parent_path()) words_.assign(file.path.string(), name);
  }

  void clean(std::string& text) { words_.apply(text); }
  void clean(Problem& problem) { clean(problem.text); }
  void clean(Cause& cause) { clean(cause.headline); }
  void clean(ComparedEntry& entry) {
    clean(entry.name);
    clean(entry.note);
  }
  void clean(MachineLife& life) { clean(life.history.changes); }
  void clean(LevelChange& change) { clean(change.with); }
  void clean(Difference& difference) { clean(difference.facts); }

  void clean(FactChange& change) {
    clean(change.before);
    clean(change.after);
  }

  void clean(ComparedRatio& pair) {
    clean(pair.before);
    clean(pair.after);
    clean(pair.machine);
  }

  void clean(Facts& facts) {
    for (auto& [key, value] : facts) {
      // These never name a host, and a host may well be called "1" or "T4".
      if (key.starts_with("attribute.") || key == fact::gpu_count || key == fact::gpu_name)
        continue;
      clean(value);
    }
  }

  void clean_file_name(fs::path& file) {
    const auto known = file_names_.find(file);
    std::string name = known == file_names_.end() ? file.filename().string() : known->second;
    clean(name);
    file = name;
  }

  void clean(Bound& bound) {
    clean_file_name(bound.file);
    if (auto* limit = std::get_if<Limit>(&bound.kind)) clean(limit->source);
    if (auto* accepted = std::get_if<Accepted>(&bound.kind)) clean(accepted->consent.reason);
    if (auto* waiver = std::get_if<Waiver>(&bound.kind)) clean(waiver->consent.reason);
  }

  void clean(JudgedRatio& ratio) {
    clean(ratio.note);
    clean(ratio.disturbances);
    if (ratio.bound) clean(*ratio.bound);
    for (auto& process : ratio.processes) clean(process.disturbances);
  }

  File cleaned(const File& file) {
    File& known = files_[file];
    if (known) return known;
    ThresholdFile copy = *file;
    clean_file_name(copy.path);
    for (auto& bound : copy.bounds) clean(bound);
    if (copy.calibration) {
      clean(copy.calibration->uuid);
      clean(copy.calibration->machine);
      clean(copy.calibration->facts);
    }
    return known = std::make_shared<const ThresholdFile>(std::move(copy));
  }

  Pseudonyms words_;
  // These only number the runs and the calibrations.
  Pseudonyms paths_;
  std::map<fs::path, std::string> file_names_;
  std::map<File, File> files_;
};

}  // namespace

void anonymize(std::vector<JudgedRun>& runs) {
  Anonymizer anonymizer;
  anonymizer.learn(runs);
  anonymizer.clean(runs);
}

void anonymize(Report& report, const std::vector<std::string>& expected) {
  Anonymizer anonymizer;
  for (const auto& name : expected) anonymizer.learn_host(name);
  anonymizer.learn(report.runs);
  if (report.worse_today) {
    std::vector<JudgedRun> newest = {std::move(*report.worse_today)};
    anonymizer.learn(newest);
    anonymizer.clean(newest);
    report.worse_today = std::move(newest.front());
  }
  if (report.change) {
    anonymizer.learn({report.change->before, report.change->after});
    anonymizer.clean(*report.change);
  }
  anonymizer.clean(report.runs);
  anonymizer.clean(report.labels);
  anonymizer.clean(report.silent);
  anonymizer.clean(report.differences);
  anonymizer.clean(report.lives);
}

void anonymize(Comparison& comparison, const std::vector<JudgedRun>& before,
               const std::vector<JudgedRun>& after) {
  Anonymizer anonymizer;
  anonymizer.learn(before);
  anonymizer.learn(after);
  anonymizer.clean(comparison);
}

}  // namespace umgate
