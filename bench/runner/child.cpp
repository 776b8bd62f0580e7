#include "runner/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <thread>

#include <umgate/error.hpp>

namespace umgate {
namespace {

// High, so that it is neither the socket's first number nor one that a shell has redirected.
constexpr int parent_socket = 199;
constexpr int lifeline_socket = 198;

// Any text that a stray program writes to the socket reads as a greater length than this.
constexpr std::uint32_t longest_message = 64U << 20U;

// A process that is stuck inside the driver may outlive even SIGKILL.
constexpr double longest_death = 10;

// The length comes first, so a message that was cut short is never taken for a whole one.
struct MessageHeader {
  std::uint32_t length;
  std::uint32_t refused;
};

struct Message {
  std::string text;
  /// Whether the text is that of an InputError.
  bool refused = false;
};

[[noreturn]] void fail(const char* call) {
  throw Error(fmt::format("cannot start a process: {}: {}", call, std::strerror(errno)));
}

// On the real clock even in a simulation, since the other process is real.
auto deadline_in(double seconds) {
  return std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
}

// A failure is not reported, since the missing answer shows it.
void send_message(int socket, const Message& message) {
  const MessageHeader header{static_cast<std::uint32_t>(message.text.size()), message.refused};
  const std::string bytes =
      std::string(reinterpret_cast<const char*>(&header), sizeof header) + message.text;
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
  }
}

// Gives up when the other side closes the socket, or when it is silent and `keep_waiting` is false.
std::optional<Message> receive_message(int socket, const std::function<bool()>& keep_waiting) {
  const auto receive = [&](void* into, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
      pollfd watched{socket, POLLIN, 0};
      if (poll(&watched, 1, 50) <= 0) {
        if (!keep_waiting()) return false;
        continue;
      }
      const ssize_t got = recv(socket, static_cast<char*>(into) + done, bytes - done, 0);
      if (got <= 0) return false;
      done += static_cast<std::size_t>(got);
    }
    return true;
  };
  MessageHeader header{};
  if (!receive(&header, sizeof header) || header.length > longest_message) return std::nullopt;
  Message message{std::string(header.length, '\0'), header.refused != 0};
  if (!receive(message.text.data(), header.length)) return std::nullopt;
  return message;
}

std::vector<char*> environment_with(Words& replacements, Words dropped) {
  std::vector<char*> variables;
  for (std::string& variable : replacements) {
    variables.push_back(variable.data());
    dropped.push_back(variable.substr(0, variable.find('=') + 1));
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const auto starts = [&](auto& prefix) { return std::string_view(*entry).starts_with(prefix); };
    if (std::ranges::none_of(dropped, starts)) variables.push_back(*entry);
  }
  variables.push_back(nullptr);
  return variables;
}

// Makes a pair of sockets, and returns the other end.
Descriptor connect_to(std::optional<Descriptor>& one_end) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail("socketpair");
  one_end.emplace(ends[0]);
  return Descriptor(ends[1]);
}

// A killed parent must leave nothing on the GPU. The child may be a script, so it leads a session,
// whose first process group the kernel kills as soon as the parent's end of `lifeline` closes. Some
// sandboxes lack that signal, and there only the child itself dies.
bool die_with(pid_t parent, const Descriptor& lifeline) {
  if (setsid() < 0 || dup2(lifeline.get(), lifeline_socket) < 0) return false;
  fcntl(lifeline_socket, F_SETOWN, -getpid());
  fcntl(lifeline_socket, F_SETSIG, SIGKILL);
  fcntl(lifeline_socket, F_SETFL, O_ASYNC);
  return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent;
}

}  // namespace

Child::Child(Words command, double timeout, int output, Words variables, Words dropped)
    : timeout_(timeout) {
  std::vector<char*> pointers(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) pointers[i] = command[i].data();
  const auto environment = environment_with(variables, std::move(dropped));
  const Descriptor childs_socket = connect_to(socket_);
  const Descriptor childs_lifeline = connect_to(lifeline_);
  std::optional<Descriptor> childs_failure;
  const Descriptor failure = connect_to(childs_failure);
  // If this was inherited as "ignore", waitpid would lose the exit status.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) fail("fork");
  if (pid_ == 0) {
    if (die_with(parent, childs_lifeline) && dup2(childs_socket.get(), parent_socket) >= 0 &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0) {
      execvpe(pointers[0], pointers.data(), environment.data());
    }
    send_message(childs_failure.value().get(), {std::strerror(errno)});
    _exit(127);
  }
  childs_failure.reset();
  if (const auto cause = receive_message(failure.get(), [] { return true; })) {
    stop();
    throw InputError(command.front() + ": cannot be run: " + cause->text);
  }
}

Child::~Child() { stop(); }

bool Child::has_ended() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  return status_.has_value();
}

void Child::stop() {
  if (!lifeline_) return;
  kill(-pid_, SIGKILL);
  // A wrapper such as `timeout` starts a group of its own, but stays in the session.
  std::error_code failure;
  for (fs::directory_iterator entry("/proc", failure); entry != fs::directory_iterator();
       entry.increment(failure)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
    if (pid > 0 && getsid(pid) == pid_) kill(pid, SIGKILL);
  }
  lifeline_.reset();
  const auto deadline = deadline_in(longest_death);
  while (!has_ended() && deadline_in(0) < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  status_ = status_.value_or(SIGKILL);
}

void Child::tell(const std::string& request) { send_message(socket_.value().get(), {request}); }

std::optional<std::string> Child::reply() {
  const auto deadline = deadline_in(timeout_);
  // A process that the child started may hold the socket open after the child has died.
  auto message = receive_message(socket_.value().get(), [&] {
    timed_out_ = deadline_in(0) >= deadline;
    return !timed_out_ && !has_ended();
  });
  if (!message) return std::nullopt;
  if (message->refused) throw InputError(message->text);
  return std::move(message->text);
}

ChildEnd Child::finish() {
  socket_.reset();
  const auto deadline = deadline_in(timeout_);
  while (!timed_out_ && !has_ended()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    timed_out_ = deadline_in(0) >= deadline;
  }
  stop();
  const int status = status_.value();
  if (timed_out_) return {-1, true, fmt::format("timed out after {} s", timeout_)};
  if (WIFSIGNALED(status)) {
    return {-1, false,
            fmt::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))};
  }
  return {WEXITSTATUS(status), false, fmt::format("exit {}", WEXITSTATUS(status))};
}

std::string this_program() { return fs::read_symlink("/proc/self/exe"); }

void serve_parent(const std::function<std::string(const std::string&)>& answer) {
  if (fcntl(parent_socket, F_SETFD, FD_CLOEXEC) != 0) {
    throw InputError("'measure' is internal; use 'umgate run'");
  }
  // A wrapper such as `timeout` starts a group of its own, which would outlive a killed parent.
  if (const int owner = fcntl(lifeline_socket, F_GETOWN); owner < -1) setpgid(0, -owner);
  while (const auto request = receive_message(parent_socket, [] { return true; })) {
    try {
      send_message(parent_socket, {answer(request->text)});
    } catch (const InputError& failure) {
      send_message(parent_socket, {failure.what(), true});
    }
  }
}

std::string ask_parent(const std::string& text) {
  send_message(parent_socket, {text});
  auto request = receive_message(parent_socket, [] { return true; });
  if (!request) throw Error("the runner has no more turns to give");
  return std::move(request->text);
}

}  // namespace umgate
