#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace umgate {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// The whole file. Throws InputError if it cannot be read or is larger than `limit` bytes. A
/// pipe is read to its end, but one that no program is writing to is refused, not waited for.
std::string read_file(const fs::path& path, std::size_t limit);

/// Writes all of `text`. Returns false, with errno set, if it could not.
bool write_all(const Descriptor& file, std::string_view text);

/// Replaces the file in one step, or throws Error and leaves it as it was. The file keeps its owner
/// and its permissions, and a symbolic link keeps pointing at it. Where only root could give a new
/// file that owner, the old one is overwritten in place. A stream such as /dev/stdout is appended
/// to, even if it has been redirected to a file.
void replace_file(const fs::path& path, std::string_view text);

/// Writes a file that takes the place of `folder`, with that folder's owner, for those who may read
/// all of it. A file that exists keeps its owner and its readers too. Throws InputError if this
/// user cannot give a file that owner, and otherwise Error.
void write_in_place_of(const fs::path& folder, const fs::path& path, std::string_view text);

/// Waits until no other umgate on this host is changing a file beside `path`, and keeps them out
/// for as long as the result lives. Throws Error.
Descriptor lock_folder_of(const fs::path& path);

/// The one way to change a file of the user's. `change` gets the file's text, which is empty if
/// there is no file, and returns the new text. It must parse what it returns, and throw if that
/// fails. No other umgate on this host changes a file of that folder in the meantime, so calls must
/// not nest.
void change_file(const fs::path& path,
                 const std::function<std::string(const std::string& old_text)>& change);

/// Copies the file to the first free name of FILE.old, FILE.old2 and so on, and returns that name.
/// Nobody can read the copy who could not read the file. Throws Error.
fs::path keep_copy(const fs::path& path);

/// The folder's entries in order of name, hidden ones left out. Throws InputError.
std::vector<fs::path> list_folder(const fs::path& folder);

/// Whether the name ends in `extension` (lower case, with its dot), in any letter case.
bool has_extension(const fs::path& path, std::string_view extension);

}  // namespace umgate
