#pragma once

// Holds all that a page prints of a table, between its markers and in sentences, against later
// runs.

#include <string>
#include <vector>

#include "publish/markers.hpp"
#include "report/document.hpp"

namespace umgate {

struct Recheck {
  std::vector<RecheckedRow> rows;
  std::vector<Problem> problems;
  /// How the machine differs from the one that was published.
  std::vector<std::string> changes;
  /// The columns and the tables that no run was given for.
  std::vector<std::string> unchecked;

  [[nodiscard]] Verdict verdict() const;
};

/// `figure_digest` is of the figure as it is now, and empty for one that is missing.
Recheck recheck_table(const MarkedTable& table, const std::vector<Column>& runs,
                      const std::string& figure_digest);

Document recheck_document(const Recheck& result, const Published& published,
                          const std::vector<Column>& runs);
std::string recheck_json(const Recheck& result, const Published& published);

/// A line for each printed value that differs between two publications of a table.
std::vector<std::string> moves_between(const MarkedTable& before, const MarkedTable& after);

}  // namespace umgate
