#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/labels.hpp"
#include "report/report.hpp"

namespace umgate {

/// How many names a line lists before it only counts the rest.
inline std::size_t names_shown(const View& view) { return view.verbose ? std::string::npos : 5; }

/// Says a thing once for all the names that it is true of: "the limit is 0 [cold, resident]".
class GroupedLines {
 public:
  void add(const std::string& text, const std::string& name) {
    const auto [place, added] = places_.try_emplace(text, groups_.size());
    if (added) groups_.push_back({text, {}});
    if (seen_.emplace(place->second, name).second) groups_[place->second].names.push_back(name);
  }

  /// In the order in which the texts first came.
  [[nodiscard]] std::vector<std::string> lines(const View& view) const {
    std::vector<std::string> all;
    all.reserve(groups_.size());
    for (const auto& [text, names] : groups_) {
      all.push_back(text + " [" + first_few(names, names_shown(view)) + ']');
    }
    return all;
  }

 private:
  struct Group {
    std::string text;
    std::vector<std::string> names;
  };
  std::vector<Group> groups_;
  std::map<std::string, std::size_t> places_;
  std::set<std::pair<std::size_t, std::string>> seen_;
};

}  // namespace umgate
