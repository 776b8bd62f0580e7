#include "cli/console.hpp"
#include "cli/runner.hpp"
#include "report/ci/json_printer.hpp"
#include "report/text/terminal.hpp"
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

int execute_list(const Arguments& arguments) {
  Catalog scenarios;
  std::string text;
  for (const Declaration* scenario : select_scenarios(arguments.operands())) {
    scenarios.push_back(*scenario);
    text += arguments.format() == "ctest"
                ? scenario->name + ' ' + join(labels(*scenario), " ") + '\n'
                : entry_text(*scenario);
  }
  print(arguments.format() == "json" ? catalog_json(scenarios) : text);
  return 0;
}

}  // namespace

Command list_command() {
  return {"list",
          "List the scenarios with their labels, needs and ratios; needs no GPU",
          "[SCENARIO|LABEL...]",
          "umgate list quick",
          {},
          {"text", "json", "ctest"},
          execute_list};
}

}  // namespace umgate
