#include "measure/gpu_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace umgate {
namespace {

// The file may belong to another user. It is therefore opened read-only, and O_CREAT is used only
// to make a new one: in /tmp, Linux refuses that flag on another user's file.
Descriptor open_shared(const fs::path& path) {
  constexpr int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  Descriptor created(open(path.c_str(), flags | O_CREAT | O_EXCL, 0444));
  if (created) {
    fchmod(created.get(), 0444);  // Other users must read it, whatever the umask.
    return created;
  }
  return Descriptor(errno == EEXIST ? open(path.c_str(), flags) : -1);
}

}  // namespace

Descriptor lock_gpu(const std::string& uuid, double wait_seconds) {
  // TMPDIR would not do, since batch systems and runners give each job its own.
  const char* folder = std::getenv("UMGATE_LOCK_DIR");
  const fs::path path = fs::path(folder != nullptr && *folder != '\0' ? folder : "/tmp") /
                        ("umgate-" + uuid + ".lock");
  Descriptor file = open_shared(path);
  // This is the real clock even in a simulation, since the other process is real.
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(wait_seconds);
  while (!file || flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    if (!file || errno != EWOULDBLOCK) {
      throw Error(fmt::format("{}: cannot lock: {}; set UMGATE_LOCK_DIR to a writable folder",
                              path.string(), std::strerror(errno)));
    }
    if (std::chrono::steady_clock::now() >= deadline) {
      throw Busy(fmt::format("another umgate held {} for {} s", path.string(), wait_seconds));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return file;
}

}  // namespace umgate
