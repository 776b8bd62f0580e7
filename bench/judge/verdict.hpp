#pragma once

#include <optional>
#include <string_view>

namespace umgate {

enum class Verdict { not_measured, skipped, reported, pass, improved, inconclusive, fail, error };

// What a verdict means for a decision is asked by name, with the functions below.
bool operator<(Verdict, Verdict) = delete;
bool operator>(Verdict, Verdict) = delete;
bool operator<=(Verdict, Verdict) = delete;
bool operator>=(Verdict, Verdict) = delete;

constexpr bool is_green(Verdict verdict) {
  return verdict == Verdict::pass || verdict == Verdict::improved;
}

constexpr bool is_red(Verdict verdict) {
  return verdict == Verdict::fail || verdict == Verdict::error;
}

/// Whether a person has to look: it is red, or inconclusive.
constexpr bool needs_attention(Verdict verdict) {
  return is_red(verdict) || verdict == Verdict::inconclusive;
}

/// Whether nothing was held against a bound, and nothing went wrong.
constexpr bool judged_nothing(Verdict verdict) {
  return !is_green(verdict) && !needs_attention(verdict);
}

/// Whether `one` counts before `other` where both apply. An error outweighs a failure, which
/// outweighs an inconclusive verdict, which outweighs a green one, which outweighs the rest.
bool outweighs(Verdict one, Verdict other);

/// The one that counts. A gain counts as a pass, since only a ratio can have improved.
Verdict combined(Verdict one, Verdict other);

/// Orders a container with the verdict that counts most first.
struct GravestFirst {
  bool operator()(Verdict one, Verdict other) const { return outweighs(one, other); }
};

std::string_view name_of(Verdict verdict);
std::optional<Verdict> verdict_named(std::string_view name);

inline constexpr int exit_bad_input = 2;
int exit_code(Verdict verdict);

}  // namespace umgate
