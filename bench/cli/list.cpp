#include "cli/command.hpp"
#include "cli/console.hpp"
#include "report/ci/json_printer.hpp"
#include "report/text/terminal.hpp"
#include "runner/runner.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

std::string entry_text(const Declaration& scenario) {
  std::vector<std::string> needs;
  std::vector<std::string> ratios;
  needs.reserve(scenario.needs.size());
  ratios.reserve(scenario.ratios.size());
  for (const Need need : scenario.needs) needs.emplace_back(name_of(need));
  for (const auto& ratio : scenario.ratios) ratios.push_back(ratio.id());
  std::string text = scenario.name + "\n  " + inert(scenario.about) + '\n';
  for (const auto& [title, words] :
       {std::pair("labels: ", labels(scenario)), {"needs:  ", needs}, {"ratios: ", ratios}}) {
    if (!words.empty()) text += "  " + (title + join(words)) + '\n';
  }
  return text;
}

std::string catalog_text(const Catalog& scenarios) {
  std::string text;
  for (const Declaration& scenario : scenarios) text += entry_text(scenario);
  return text;
}

// One line a scenario, with its name and then its labels, for CTest to discover the tests from.
std::string catalog_for_ctest(const Catalog& scenarios) {
  std::string text;
  for (const Declaration& scenario : scenarios) {
    text += scenario.name + ' ' + join(labels(scenario), " ") + '\n';
  }
  return text;
}

struct ListOptions : CommonOptions {
  std::string (*render)(const Catalog&) = nullptr;

  void bind(OptionList& list) {
    list.format(render,
                {{"text", catalog_text}, {"json", catalog_json}, {"ctest", catalog_for_ctest}});
  }
};

int execute_list(const ListOptions& options) {
  Catalog scenarios;
  for (const Declaration* scenario : select_scenarios(options.operands)) {
    scenarios.push_back(*scenario);
  }
  print(options.render(scenarios));
  return 0;
}

}  // namespace

Command list_command() {
  return make_command(
      {"list", "List the scenarios with their labels, needs and ratios; needs no GPU",
       "[SCENARIO|LABEL...]", "umgate list quick"},
      execute_list);
}

}  // namespace umgate
