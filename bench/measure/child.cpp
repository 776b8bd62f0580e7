#include "measure/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <optional>
#include <thread>

#include <umgate/error.hpp>

#include "support/files.hpp"

namespace umgate {
namespace {

// High, so that it is neither the reply file's own number nor one that a shell has redirected.
constexpr int reply_descriptor = 199;

[[noreturn]] void fail(const char* call) {
  throw Error(fmt::format("cannot run a measuring process: {}: {}", call, std::strerror(errno)));
}

// Google Benchmark reads these when it is loaded, and they would filter or repeat the arms.
std::vector<char*> clean_environment() {
  std::vector<char*> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("BENCHMARK_") && !variable.starts_with("V=")) {
      variables.push_back(*entry);
    }
  }
  variables.push_back(nullptr);
  return variables;
}

pid_t start(std::vector<std::string> arguments, const Descriptor& reply) {
  arguments.insert(arguments.begin(), fs::read_symlink("/proc/self/exe"));
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  const auto environment = clean_environment();
  // Inherited as "ignore", it would make waitpid lose the exit status.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child < 0) fail("fork");
  if (child > 0) return child;
  // A killed parent must not leave it on the GPU. What a scenario prints must not mix with reports.
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(reply.get(), reply_descriptor) >= 0 &&
      dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) {
    execve(pointers[0], pointers.data(), environment.data());
  }
  _exit(127);
}

std::optional<int> wait_for(pid_t child, double seconds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (std::chrono::steady_clock::now() < deadline) {
    int status = 0;
    const pid_t ended = waitpid(child, &status, WNOHANG);
    if (ended < 0) fail("waitpid");
    if (ended > 0) return status;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return std::nullopt;
}

}  // namespace

ChildEnd run_child(const std::vector<std::string>& arguments, double timeout_seconds) {
  const Descriptor reply(memfd_create("umgate-reply", MFD_CLOEXEC));
  if (!reply) fail("memfd_create");
  const pid_t child = start(arguments, reply);
  ChildEnd end;
  const auto status = wait_for(child, timeout_seconds);
  if (!status) {
    kill(child, SIGKILL);
    // Bounded too: a process that is stuck inside the driver may never die.
    wait_for(child, 10);
    end.description = fmt::format("timed out after {} s", timeout_seconds);
  } else if (WIFSIGNALED(*status)) {
    end.description =
        fmt::format("signal {} ({})", WTERMSIG(*status), strsignal(WTERMSIG(*status)));
  } else {
    end.exit_code = WEXITSTATUS(*status);
    end.description = fmt::format("exit {}", end.exit_code);
  }
  end.reply.resize(static_cast<std::size_t>(lseek(reply.get(), 0, SEEK_END)));
  if (pread(reply.get(), end.reply.data(), end.reply.size(), 0) < 0) fail("pread");
  return end;
}

void reply_to_parent(std::string_view text) {
  if (!write_all(Descriptor(reply_descriptor), text)) {
    throw InputError("'measure' is internal; use 'umgate run'");
  }
}

}  // namespace umgate
