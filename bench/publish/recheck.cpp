#include "publish/recheck.hpp"

#include <fmt/format.h>

#include "publish/lesson_table.hpp"
#include "report/labels.hpp"
#include "report/text/terminal.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {

Recheck recheck(const Published& published, const JudgedRun& run, bool colour) {
  std::vector<std::string> failures;
  const std::string gpu = value_of(run.facts, fact::gpu_name);
  if (!same_gpu(gpu, published.gpu)) {
    failures.push_back(
        fmt::format("the table is of a {}, and this run is of a {}", published.gpu, gpu));
  }
  if (published.simulated != run.simulated)
    failures.emplace_back("of the table and this run, only one is simulated");
  const bool comparable = failures.empty();
  TextTable table({"ratio", ">published", ">now", "99% interval", ">change", "verdict"});
  for (const auto& [id, was] : published.ratios) {
    if (!comparable) break;
    const JudgedRatio* ratio = measured_ratio(run, id, published.size);
    if (ratio == nullptr) {
      table.add({id, number_text(was), "-", "-", "-"}, painted(Verdict::not_measured, colour));
      failures.push_back(fmt::format("{} was published, and this run did not measure it at {}", id,
                                     size_text(published.size)));
      continue;
    }
    const double now = ratio->estimate.value;
    const bool holds =
        now >= was * (1 - published.tolerance) && now <= was * (1 + published.tolerance);
    table.add({id, number_text(was), number_text(now), interval_text(ratio->estimate),
               change_text(was, now)},
              painted(holds ? Verdict::pass : Verdict::fail, colour));
    if (!holds) {
      failures.push_back(fmt::format("{} no longer holds: published as {}, now {} ({})", id,
                                     number_text(was), number_text(now), change_text(was, now)));
    }
  }
  std::string text = run.simulated ? std::string(simulated_mark) + '\n' : "";
  text += inert(machine_text(run.facts)) + "\n\n" + (table.empty() ? "" : table.text() + '\n');
  for (const auto& failure : failures)
    text += painted(Verdict::fail, colour) + ": " + inert(failure) + '\n';
  text +=
      fmt::format("verdict: {} ({}; the tolerance is {:g}%)\n",
                  painted(failures.empty() ? Verdict::pass : Verdict::fail, colour),
                  counted(published.ratios.size(), "published ratio"), 100 * published.tolerance);
  return {failures.empty(), text};
}

}  // namespace umgate
