#include "report/figures/chain.hpp"

#include <fmt/format.h>

#include <array>

#include "report/labels.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr double card_width = 268;
constexpr double card_height = 112;
constexpr double card_gap = 38;
constexpr double lane_gap = 14;

struct ChainLink {
  const char* part;
  const char* id;
  int column;
  double lane;
};

constexpr std::array<ChainLink, 4> chain_links = {{{"The fault path", "cold/upload", 0, 0},
                                                   {"Migration", "prefetch-in/pinned-in", 0, 1},
                                                   {"The link", "pinned-in/explicit", 1, 0.5},
                                                   {"The GPU", "explicit/dram-floor", 2, 0.5}}};

// Returns whether the ratio was measured.
bool draw_card(Figure& figure, const JudgedRun& run, const ChainLink& link, double x, double y) {
  const JudgedRatio* shown = nullptr;
  std::string title = link.id;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      if (ratio.id != link.id || !ratio.measured()) continue;
      if (shown != nullptr && outweighs(shown->verdict, ratio.verdict)) continue;
      shown = &ratio;
      title = title_of(scenario, ratio);
    }
  }
  const Verdict verdict = shown != nullptr ? shown->verdict : Verdict::not_measured;
  const std::string colour = class_of(verdict);
  const double right = x + card_width - 14;
  figure.box(x, y, card_width, card_height, shown != nullptr ? "track" : "dashed dim");
  if (needs_attention(verdict)) figure.box(x, y, card_width, card_height, "cross " + colour);
  figure.text(x + 14, y + 23, link.part, "bold");
  figure.text(right, y + 23, signed_name(verdict), "end " + colour);
  figure.label(x + 14, y + 41, title, 34, "mono dim");
  if (shown == nullptr) return false;
  figure.text(x + 14, y + 68, number_text(shown->estimate.value), "big");
  figure.text(right, y + 68, shown->bound ? "bounds: " + range_text(*shown->bound) : "no bound",
              "end small");
  for (const auto& [arm, drop] : {std::pair(&shown->numerator, 87), {&shown->denominator, 101}}) {
    figure.text(x + 14, y + drop, arm->name, "small");
    figure.text(right, y + drop, arm_time_text(*arm), "end small");
  }
  return true;
}

}  // namespace

std::optional<Figure> chain_figure(const JudgedRun& run) {
  Figure figure("The chain",
                "Each part is timed against the one it rests on, down to the memory's peak rate. "
                "The ratio that moved names the cause.",
                run.simulated);
  const double top = figure.bottom + 4;
  const auto lane_top = [&](double lane) { return top + lane * (card_height + lane_gap); };
  bool any = false;
  for (const ChainLink& link : chain_links) {
    const double x = figure_margin + link.column * (card_width + card_gap);
    any |= draw_card(figure, run, link, x, lane_top(link.lane));
    if (&link == &chain_links.back()) break;
    figure.path(fmt::format("M{} {}h{}V{}h{}m-5 -4l5 4l-5 4", x + card_width,
                            lane_top(link.lane) + card_height / 2, card_gap / 2 - 2,
                            lane_top(0.5) + card_height / 2, card_gap / 2),
                "whisker dim");
  }
  figure.bottom = lane_top(1) + card_height + 6;
  return any ? std::optional(std::move(figure)) : std::nullopt;
}

}  // namespace umgate
