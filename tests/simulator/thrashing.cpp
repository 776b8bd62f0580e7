#include "thrashing.hpp"

#include "diagnostics.hpp"
#include "machine.hpp"

namespace umgate::simulator {
namespace {

constexpr double first_window = 500e-6;
constexpr double nap_seconds = first_window;
constexpr double pin_seconds = 300 * first_window;
constexpr unsigned events_to_thrash = 3;
constexpr unsigned naps_to_pin = 10;
// The driver lets the sleep run over by up to half. How far it does is a guess.
constexpr double oversleep = nap_seconds / 10;

// The time within which two migrations count as thrashing. There is one for the process.
struct ThrashWindow {
  double seconds = first_window;
  int votes = 0;

  // adjust_thrashing_lapse compares its signed tally with an unsigned threshold, so a tally below 0
  // widens the window just as one of 32 does.
  void adapt(double lapse) {
    votes += lapse < seconds ? -1 : 1;
    if (votes >= 0 && votes < 32) return;
    if (seconds < 1000 * first_window) seconds += seconds / 8;
    votes /= 2;
  }
};

}  // namespace

double Thrashing::throttle(Processor who) {
  auto& window = lasting<ThrashWindow>();
  double now = host_time();
  while (events_ >= events_to_thrash && !pinned()) {
    if (machine().branch() >= 590) window.adapt(now - last_migration_);
    if (now - last_migration_ > window.seconds) break;
    if (now > nap_ends_) {
      nap_ends_ = now + nap_seconds;
      favoured_ = favoured_ == who ? nowhere : who;
    } else if (favoured_ == nowhere) {
      favoured_ = who;
    }
    if (favoured_ == who) {
      // The driver may pin on the GPU first, and then moves the pin here when the host faults.
      if (naps_ >= naps_to_pin && who == host) pinned_until_ = now + pin_seconds;
      break;
    }
    ++naps_;
    now = nap_ends_ + oversleep;
  }
  return now - host_time();
}

void Thrashing::note_migration(double time) {
  const bool quick =
      last_migration_ > 0 && time - last_migration_ <= lasting<ThrashWindow>().seconds;
  if (quick && tracked_) ++events_;
  if (!quick && events_ >= events_to_thrash) events_ = 0;
  tracked_ = tracked_ || quick;
  last_migration_ = time;
}

}  // namespace umgate::simulator
