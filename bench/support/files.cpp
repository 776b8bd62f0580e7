#include "support/files.hpp"

#include <fcntl.h>
#include <strings.h>
#include <sys/file.h>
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
namespace {

// Linux itself follows no more links than this.
constexpr int link_limit = 40;

constexpr std::size_t largest_changed_file = 64U << 20U;

bool is_own_descriptor(const fs::path& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored) &&
         fs::equivalent(path.parent_path(), "/proc/self/fd", ignored);
}

// Follows links up to a file, a name that does not exist yet, or one of this process's descriptors.
fs::path end_of_links(fs::path path) {
  for (int links = 0; links < link_limit && !is_own_descriptor(path); ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

// Each of the next functions returns 0, or the errno of what failed.

int append_to(const Descriptor& stream, std::string_view text) {
  return stream && write_all(stream, text) ? 0 : errno;
}

// The space is reserved first, so that a full disk leaves the old text whole.
int overwrite(const fs::path& path, std::string_view text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file) return errno;
  const auto size = static_cast<off_t>(text.size());
  if (size > 0 && fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, size) != 0 && errno != EOPNOTSUPP) {
    return errno;
  }
  const bool done =
      write_all(file, text) && ftruncate(file.get(), size) == 0 && fsync(file.get()) == 0;
  return done ? 0 : errno;
}

// Some file systems refuse any change of owner, so none is asked for unless it is needed.
bool give_owner(const Descriptor& file, const struct stat& old) {
  struct stat made {};
  return fstat(file.get(), &made) == 0 &&
         ((made.st_uid == old.st_uid && made.st_gid == old.st_gid) ||
          fchown(file.get(), old.st_uid, old.st_gid) == 0);
}

// `old` is null if there is no file yet.
int rename_draft_over(const fs::path& path, std::string_view text, const struct stat* old) {
  // The draft is hidden, so that one which a kill leaves behind is never loaded.
  const fs::path draft = path.parent_path() / (".umgate-" + std::to_string(std::random_device()()));
  const mode_t mode = old != nullptr ? 0600 : 0666;
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file) return errno;
  if (old != nullptr && !give_owner(file, *old)) {
    unlink(draft.c_str());
    return overwrite(path, text);
  }
  if ((old == nullptr || fchmod(file.get(), old->st_mode & 07777) == 0) && write_all(file, text) &&
      fsync(file.get()) == 0 && rename(draft.c_str(), path.c_str()) == 0) {
    return 0;
  }
  const int code = errno;
  unlink(draft.c_str());
  return code;
}

int write_by_kind(const fs::path& path, std::string_view text) {
  // A copy of the descriptor shares its place in the file with whoever writes there next.
  if (is_own_descriptor(path)) return append_to(Descriptor(dup(std::stoi(path.filename()))), text);
  struct stat old {};
  if (stat(path.c_str(), &old) != 0) {
    return errno == ENOENT ? rename_draft_over(path, text, nullptr) : errno;
  }
  if (S_ISREG(old.st_mode)) return rename_draft_over(path, text, &old);
  return append_to(Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)), text);
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string read_file(const fs::path& path, std::size_t limit) {
  // Opening a pipe would otherwise wait for a writer, who may never come. Reading may wait.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file) fcntl(file.get(), F_SETFL, 0);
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
  if (text.empty() && fs::is_fifo(path)) {
    throw InputError(path.string() + ": is a pipe, and nothing was written to it");
  }
  return text;
}

bool write_all(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = write(file.get(), text.data(), text.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    text.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

void replace_file(const fs::path& path, std::string_view text) {
  if (const int code = write_by_kind(end_of_links(path), text); code != 0) {
    throw Error(path.string() + ": cannot write: " + std::strerror(code));
  }
}

void write_in_place_of(const fs::path& folder, const fs::path& path, std::string_view text) {
  auto mode = static_cast<mode_t>(fs::status(folder).permissions()) & 0666U;
  for (const auto& file : list_folder(folder))
    mode &= static_cast<mode_t>(fs::status(file).permissions());
  struct stat like {};
  if (stat(path.c_str(), &like) == 0) mode |= like.st_mode;
  int code = like.st_mode != 0 || stat(folder.c_str(), &like) == 0 ? 0 : errno;
  like.st_mode = mode;
  if (code == 0) code = rename_draft_over(path, text, &like);
  // The draft could not be given the owner, and there is no old file to overwrite instead.
  if (code == ENOENT) throw InputError("only its owner can write a file in its place");
  if (code != 0) throw Error(path.string() + ": cannot write: " + std::strerror(code));
}

Descriptor lock_folder_of(const fs::path& path) {
  const fs::path folder = fs::absolute(end_of_links(path)).parent_path();
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock && flock(lock.get(), LOCK_EX) == 0) return lock;
  throw Error(path.string() + ": cannot write: " + std::strerror(errno));
}

void change_file(const fs::path& path,
                 const std::function<std::string(const std::string& old_text)>& change) {
  // The folder is locked, since the file may not exist yet and is about to be replaced.
  const Descriptor lock = lock_folder_of(path);
  replace_file(path,
               change(fs::is_regular_file(path) ? read_file(path, largest_changed_file) : ""));
}

fs::path keep_copy(const fs::path& path) {
  const std::string text = read_file(path, largest_changed_file);
  fs::path copy = path.string() + ".old";
  for (int number = 2; fs::exists(fs::symlink_status(copy)); ++number) {
    copy = path.string() + ".old" + std::to_string(number);
  }
  struct stat old {};
  const Descriptor file(open(copy.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  // A copy that cannot have the file's owner and group stays private.
  if (file && stat(path.c_str(), &old) == 0 &&
      (!give_owner(file, old) || fchmod(file.get(), old.st_mode & 07777) == 0) &&
      write_all(file, text) && fsync(file.get()) == 0) {
    return copy;
  }
  const int code = errno;
  if (file) unlink(copy.c_str());
  throw Error(copy.string() + ": cannot write: " + std::strerror(code));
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
