#include "report/document.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/text/terminal.hpp"

namespace umgate {
namespace {

// In bytes. An error with its cure takes three lines, and is worth reading whole.
constexpr std::size_t longest_item = 5 * screen_columns;
constexpr std::size_t shortest_item = screen_columns / 2;

// A section, and how many of its items are still shown.
struct Cut {
  Section* section;
  std::vector<Item> items;
  std::size_t shown;

  void apply(std::size_t item_length) const {
    section->items.assign(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(shown));
    for (Item& item : section->items) item.text = clipped(item.text, item_length);
    if (shown == items.size()) return;
    section->items.push_back({fmt::format("and {} more (--verbose)", items.size() - shown)});
  }

  // How much room it takes for its share. The first item always stays.
  [[nodiscard]] std::size_t excess() const {
    std::size_t length = 0;
    for (std::size_t index = 1; index < shown; ++index) {
      length += screen_columns + std::min(items[index].text.size(), longest_item);
    }
    return length / section->share;
  }
};

}  // namespace

std::string fitted(Document document, const std::function<std::string(const Document&)>& print) {
  if (!document.one_screen) return print(document);
  std::vector<Cut> cuts;
  for (auto* sections : {&document.answer, &document.details}) {
    for (Section& section : *sections) {
      if (section.share == 0) continue;
      cuts.push_back({&section, section.items, std::min(section.items.size(), screen_lines)});
    }
  }
  std::size_t item_length = longest_item;
  while (true) {
    for (const Cut& cut : cuts) cut.apply(item_length);
    std::string text = print(document);
    if (static_cast<std::size_t>(std::ranges::count(text, '\n')) <= screen_lines) return text;
    const auto longest = std::ranges::max_element(cuts, {}, &Cut::excess);
    if (longest != cuts.end() && longest->excess() > 0) {
      --longest->shown;
    } else if (item_length > shortest_item) {
      item_length -= shortest_item;
    } else {
      return text;
    }
  }
}

}  // namespace umgate
