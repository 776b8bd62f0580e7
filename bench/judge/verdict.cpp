#include "judge/verdict.hpp"

#include <algorithm>
#include <array>

namespace umgate {
namespace {

struct Meaning {
  Verdict verdict;
  std::string_view name;
  int exit_code;
  int weight;
};

constexpr std::array<Meaning, 8> meanings = {{
    {Verdict::error, "error", 3, 7},
    {Verdict::fail, "fail", 1, 6},
    {Verdict::inconclusive, "inconclusive", 4, 5},
    {Verdict::improved, "improved", 0, 4},
    {Verdict::pass, "pass", 0, 3},
    {Verdict::reported, "reported", 0, 2},
    {Verdict::skipped, "skipped", 77, 1},
    {Verdict::not_measured, "not measured", exit_bad_input, 0},
}};

const Meaning& meaning_of(Verdict verdict) {
  return *std::ranges::find(meanings, verdict, &Meaning::verdict);
}

}  // namespace

bool outweighs(Verdict one, Verdict other) {
  return meaning_of(one).weight > meaning_of(other).weight;
}

Verdict combined(Verdict one, Verdict other) {
  const Verdict gravest = outweighs(other, one) ? other : one;
  return gravest == Verdict::improved ? Verdict::pass : gravest;
}

std::string_view name_of(Verdict verdict) { return meaning_of(verdict).name; }

std::optional<Verdict> verdict_named(std::string_view name) {
  for (int value = 0; value <= static_cast<int>(Verdict::error); ++value) {
    if (name_of(static_cast<Verdict>(value)) == name) return static_cast<Verdict>(value);
  }
  return std::nullopt;
}

int exit_code(Verdict verdict) { return meaning_of(verdict).exit_code; }

}  // namespace umgate
