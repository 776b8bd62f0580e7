#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

namespace umgate {

/// All text is plain, and may come from users.
struct TestCase {
  /// It is written as "umgate.<name>", as CTest's tests are named.
  std::string name;
  Verdict verdict;
  /// Why it did not pass.
  std::string message;
  std::vector<std::string> output = {};
};

struct TestSuite {
  std::string name;
  std::vector<TestCase> cases;
  std::vector<std::string> output = {};
};

/// As under CTest, an inconclusive case is skipped, or failed if `strict`. One that judged nothing
/// is skipped.
std::string junit_xml(const std::vector<TestSuite>& suites, bool strict);

/// A test suite for each run and a test case for each scenario.
std::string report_junit(const Report& report, const View& view);

}  // namespace umgate
