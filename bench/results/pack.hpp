#pragma once

// A finished run as one small file, RUN.pack, for histories that are kept for years. What seldom
// changes between runs lies beside it in files that are named by their content, HASH.shared. No
// such file ever changes, so two writers cannot conflict over one.

#include <map>
#include <string>
#include <string_view>

#include "model/result.hpp"
#include "results/json_file.hpp"

namespace umgate {

inline constexpr const char* pack_extension = ".pack";
inline constexpr const char* shared_extension = ".shared";

/// Sixteen hexadecimal digits that stand for the text, in every version of umgate.
std::string hash_of(std::string_view text);

bool is_pack(const fs::path& path);

/// Writes the pack of a folder that holds only umgate's own files, and leaves the folder as it is.
/// Each time is rounded to five digits. Throws InputError if the pack would lose anything else.
void write_pack(const fs::path& run_folder);

/// The shared files that a pack needs.
struct SharedFiles {
  fs::path declarations;
  /// Empty if the run kept none.
  fs::path verdict;
};
SharedFiles shared_files_of(const fs::path& pack);

/// Parses what packs share only once.
class PackReader {
 public:
  /// Throws InputError, naming the file and the cause.
  Run read(const fs::path& pack);

 private:
  std::map<fs::path, Json> shared_;
  std::map<std::string, Result> contexts_;
};

}  // namespace umgate
