#include "runner/other_program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include <umgate/error.hpp>

#include "judge/verdict.hpp"
#include "results/run_folder.hpp"

namespace umgate {
namespace {

// How a program ended, and what it printed.
struct Transcript {
  ChildEnd end;
  std::string output;

  [[nodiscard]] std::string summary() const {
    constexpr std::size_t most_quoted = 200;
    if (output.empty()) return end.description;
    return end.description +
           ", and it printed: " + output.substr(0, std::min(output.find('\n'), most_quoted));
  }
};

Transcript run_quietly(const Words& command, double timeout) {
  // The file cannot grow, since a broken program may print without end.
  constexpr off_t most_output = 1 << 20;
  const Descriptor file(memfd_create("output", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (ftruncate(file.get(), most_output) != 0 || fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW) != 0) {
    throw Error(std::string("cannot keep a program's output: ") + std::strerror(errno));
  }
  // The other side only measures. These variables would make it wait, read files of a format that
  // it may not know, or start a third side.
  Child child(command, timeout, file.get(),
              {"UMGATE_PATIENCE=0", "UMGATE_THRESHOLDS=", "UMGATE_REQUIRE=", "UMGATE_AGAINST="});
  Transcript seen{child.finish(), {}};
  seen.output.resize(static_cast<std::size_t>(lseek(file.get(), 0, SEEK_CUR)));
  if (pread(file.get(), seen.output.data(), seen.output.size(), 0) < 0) seen.output.clear();
  return seen;
}

// Owns a temporary folder.
struct Scratch {
  std::string folder = fs::temp_directory_path() / "umgate-XXXXXX";

  Scratch() {
    if (mkdtemp(folder.data()) == nullptr) {
      throw Error(fmt::format("{}: cannot be made: {}", folder, std::strerror(errno)));
    }
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }
};

}  // namespace

OtherProgram::OtherProgram(const RunOptions& options) : options_(&options) {
  const auto listing = run_quietly({options.against, "list", "--format", "ctest"}, options.timeout);
  // Each line has a scenario and its labels. A script may add lines of its own.
  std::istringstream lines(listing.output);
  for (std::string line; std::getline(lines, line);) {
    std::string name;
    std::string label;
    std::istringstream(line) >> name >> label;
    if (label == "unified-memory") scenarios_.push_back(name);
  }
  const auto give_up = [&](const Transcript& seen, const char* why) {
    failure_ = seen.end;
    failure_->description = fmt::format("{}, {} ({})", title(), why, seen.summary());
  };
  if (listing.end.exit_code != 0 || scenarios_.empty()) {
    give_up(listing, "is no working umgate: it listed no scenarios");
    return;
  }
  // With no request this ends at once. An older umgate refuses the option.
  const auto trial = run_quietly(guest_command(), options.timeout);
  takes_turns_ = trial.end.exit_code == 0;
  if (!takes_turns_ && trial.end.exit_code != exit_bad_input) give_up(trial, "did not start");
}

std::string OtherProgram::title() const { return "the other side, " + options_->against; }

// Only the options that every version knows are passed on.
Words OtherProgram::command(const Words& words) const {
  const Settings& settings = options_->settings;
  Words all = {options_->against};
  all.insert(all.end(), words.begin(), words.end());
  all.insert(
      all.end(),
      {"--device", settings.device, "--rounds", std::to_string(settings.least_rounds), "--wait",
       fmt::format("{}", settings.wait), "--timeout", fmt::format("{}", options_->timeout)});
  if (settings.managed_limit) {
    all.insert(all.end(), {"--managed-limit", std::to_string(*settings.managed_limit)});
  }
  if (settings.strict) all.emplace_back("--strict");
  if (settings.time_limited) all.emplace_back("--time-limited");
  if (settings.allow_oversubscription) all.emplace_back("--allow-oversubscription");
  if (!settings.hold) all.emplace_back("--no-hold");
  return all;
}

Words OtherProgram::guest_command() const { return command({"measure", "--guest"}); }

Attempt OtherProgram::measure_alone(const Attempt& own, ChildEnd& end) const {
  const Scratch scratch;
  const auto run = run_quietly(command({"run", own.scenario.name, "--size",
                                        std::to_string(own.size), "--results", scratch.folder}),
                               options_->timeout);
  end = run.end;
  Attempt result;
  result.status = Status::error;
  result.reason = "it left no result: " + run.summary();
  try {
    for (const fs::path& folder : list_runs(scratch.folder)) {
      for (Attempt& attempt : stored_results(folder).attempts) {
        if (attempt.scenario.name == own.scenario.name && attempt.status != Status::unfinished) {
          result = std::move(attempt);
        }
      }
    }
  } catch (const InputError& unreadable) {
    result.reason = unreadable.what();
  }
  // Further processes confirmed its own verdict, and have no partner here.
  std::erase_if(result.samples, [](const Sample& sample) { return sample.process > 0; });
  return result;
}

}  // namespace umgate
