#include "support/files.hpp"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include <umgate/error.hpp>

#include "support/sizes.hpp"

namespace umgate {

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 1 << 16> block;
  ssize_t count = -1;
  while (file && (count = read(file.get(), block.data(), block.size())) > 0) {
    text.append(block.data(), static_cast<std::size_t>(count));
    if (text.size() > limit) {
      throw InputError(path.string() + ": larger than the limit of " + size_text(limit));
    }
  }
  if (count < 0) throw InputError(path.string() + ": cannot read: " + std::strerror(errno));
  return text;
}

bool write_all(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(file.get(), text.data(), text.size());
    if (count < 0) return false;
    text.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void replace_file(const fs::path& path, std::string_view text) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  const auto failure = [&](int code) {
    return Error(path.string() + ": cannot write: " + std::strerror(code));
  };
  if (exists && !S_ISREG(old.st_mode)) {
    // Renaming over /dev/stdout or a pipe would destroy it.
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!stream || !write_all(stream, text)) throw failure(errno);
    return;
  }
  const fs::path target = exists ? fs::canonical(path) : path;
  // Hidden, so that what a kill leaves behind is never loaded.
  const fs::path draft =
      target.parent_path() / (".umgate-" + std::to_string(std::random_device()()));
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) throw failure(errno);
  if ((exists && fchmod(file.get(), old.st_mode & 07777) != 0) || !write_all(file, text) ||
      fsync(file.get()) != 0 || rename(draft.c_str(), target.c_str()) != 0) {
    const int code = errno;
    unlink(draft.c_str());
    throw failure(code);
  }
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::error_code failure;
  std::vector<fs::path> entries;
  for (const auto& entry : fs::directory_iterator(folder, failure)) {
    if (!entry.path().filename().native().starts_with('.')) entries.push_back(entry.path());
  }
  if (failure) throw InputError(folder.string() + ": cannot read: " + failure.message());
  std::ranges::sort(entries);
  return entries;
}

bool has_extension(const fs::path& path, std::string_view extension) {
  return strcasecmp(path.extension().c_str(), std::string(extension).c_str()) == 0;
}

}  // namespace umgate
