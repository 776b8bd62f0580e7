#include <umgate/main.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cuda/gpus.hpp"
#include "cuda/platform.hpp"
#include "judge/verdict.hpp"
#include "support/dates.hpp"
#include "support/spelling.hpp"

namespace umgate {

#define UMGATE_COMMAND(name, shared) Command name##_command();
#include "cli/command_list.inc"
#undef UMGATE_COMMAND

namespace {

// The help leads with this many commands.
constexpr std::size_t main_commands = 5;

// Each command, with the shared options that act on it.
std::vector<std::pair<Command, const char*>> commands() {
  return {
#define UMGATE_COMMAND(name, shared) {name##_command(), shared},
#include "cli/command_list.inc"
#undef UMGATE_COMMAND
  };
}

std::string overview() {
  std::string text =
      "Usage: umgate COMMAND [OPTION...]\n\n"
      "Checks that moving memory between this CPU and this GPU still costs what it should.\n\n";
  std::size_t place = 0;
  for (const auto& [command, shared] : commands()) {
    if (place++ == main_commands) text += "\nLess often:\n";
    if (!command.usage.summary.empty())
      text += fmt::format("  {:<11} {}\n", command.usage.name, command.usage.summary);
  }
  return text +
         "\n'umgate COMMAND --help' gives a command's options and an example.\n"
         "Exit codes: 0 pass, 1 regression, 2 bad input, 3 error, 4 inconclusive, 77 skipped.\n";
}

// A closed standard stream would lend its number to the next file that is opened, and then printing
// would write into that file.
void reopen_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

int dispatch(const std::vector<std::string>& words, const char* shipped_thresholds) {
  if (words.empty() || asks_for_help(words[0]) || words[0] == "help") {
    print(overview());
    return words.empty() ? exit_bad_input : 0;
  }
  if (words[0] == "--version") {
    print(fmt::format("umgate {} (CUDA Toolkit {}{})\n", UMGATE_VERSION, toolkit_version(),
                      platform::simulated() ? ", simulated" : ""));
    return 0;
  }
  std::vector<std::string> names;
  for (const auto& [command, shared] : commands()) {
    if (!command.usage.summary.empty()) names.push_back(command.usage.name);
    if (command.usage.name != words[0]) continue;
    // What follows "--" is for another program.
    if (std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help)) {
      print(command.help(split_list(shared, " ")));
      return 0;
    }
    const fs::path shipped = fs::read_symlink("/proc/self/exe").parent_path() / shipped_thresholds;
    return command.run({words.begin() + 1, words.end()}, fs::weakly_canonical(shipped));
  }
  throw InputError(unknown_word("command", words[0], names));
}

}  // namespace

int main(int argc, char** argv, const char* shipped_thresholds) {
  // Over a limit on file size, a write should fail and be reported like one to a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  reopen_closed_streams();
  shift_timestamps(platform::date_offset());
  try {
    return dispatch({argv + 1, argv + argc}, shipped_thresholds);
  } catch (const InputError& failure) {
    warn(failure.what());
    return exit_bad_input;
  } catch (const std::exception& failure) {
    warn(failure.what());
    return exit_code(Verdict::error);
  }
}

}  // namespace umgate
