#include "runner/patience.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cuda/platform.hpp"
#include "runner/progress.hpp"

namespace umgate {
namespace {

// Most spells are short, so the first pauses are. Longer ones would miss the gaps between bursts.
constexpr double pause_growth = 1.5;
constexpr double longest_pause = 3;

// A log gets a line this often, so that nobody takes the wait for a hang.
constexpr double telling_interval = 30;

}  // namespace

void Patience::pause(const std::string& reason) {
  const double left = budget_ - spent_;
  const auto text = fmt::format("{}; waiting up to {:.0f} s for that to pass (--patience)", reason,
                                std::ceil(left));
  if (!spent_when_told_ || spent_ - *spent_when_told_ >= telling_interval) {
    warn(text);
    spent_when_told_ = spent_;
  }
  show_progress(fmt::format("waiting, {:.0f} s left", std::ceil(left)));
  uncharged_since_ = platform::now();
  platform::sleep(std::min(next_pause_, left));
  next_pause_ = std::min(next_pause_ * pause_growth, longest_pause);
}

double Patience::charge() {
  const double now = platform::now();
  const double seconds = now - std::exchange(uncharged_since_, now);
  spent_ += seconds;
  return seconds;
}

}  // namespace umgate
