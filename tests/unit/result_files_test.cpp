// Reading and writing single result files, umgate's own and those of other programs.

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "made_runs.hpp"
#include "results/result_reader.hpp"
#include "results/result_writer.hpp"
#include "scratch_folder.hpp"

namespace umgate::result_files_test {

using Names = std::vector<std::string>;

Import imported(const std::string& text, const fs::path& path = "x.json") {
  return std::get<Import>(parse_result(text, path));
}

Names names_in(const Import& file) {
  Names names;
  for (const Entry& entry : file.entries) {
    if (!entry.aggregate) names.push_back(entry.name);
  }
  return names;
}

TEST(OwnResults, AnAttemptIsReadBackWhole) {
  Attempt attempt = made::attempt_at(made::scenarios[0], {made::healthy, made::slowed("copy", 2)});
  attempt.run = "20270115T120000.000Z-00000001";
  attempt.simulated = true;
  attempt.size = 4096;
  attempt.patience = 30;
  attempt.notes = {"a \"note\" with NaN and inf in it"};
  attempt.omitted = {{"other", "needs a peer"}};
  attempt.scenario.ratios[0].host_bound = true;
  attempt.scenario.ratios[0].host_scale = 2;
  attempt.scenario.ratios[1].when_low = Part::gpu;
  attempt.scenario.ratios[1].calibrated = false;
  attempt.processes[1] = {"exit 0", {"thermal"}, true, 0.25, 2.5};
  attempt.samples[0].bytes = 4096;

  const auto read = std::get<Attempt>(parse_result(result_text(attempt), "link.json"));
  EXPECT_EQ(result_text(read), result_text(attempt));
  EXPECT_EQ(read.facts, made::machine);
  EXPECT_EQ(read.notes, attempt.notes);
  EXPECT_EQ(read.omitted, attempt.omitted);
  EXPECT_EQ(std::tuple(read.size, read.patience, read.simulated), std::tuple(4096U, 30, true));
  EXPECT_EQ(read.scenario.ratios.at(0).host_scale, 2);
  EXPECT_EQ(read.scenario.ratios.at(1).when_low, Part::gpu);
  EXPECT_FALSE(read.scenario.ratios.at(1).calibrated);
  EXPECT_EQ(read.processes.at(1).waited, 2.5);
  EXPECT_EQ(read.processes.at(1).memory_latency, 0.25);
  ASSERT_EQ(read.samples.size(), 60U);
  EXPECT_EQ(read.samples[0].bytes, 4096);
  EXPECT_DOUBLE_EQ(read.samples[57].seconds, 2e-3);
  EXPECT_EQ(std::pair(read.samples[57].process, read.samples[57].round), std::pair(1UL, 9UL));
}

TEST(OwnResults, AnInspectionKeepsEveryStatus) {
  for (const Status status : {Status::unfinished, Status::complete, Status::skipped,
                              Status::left_out, Status::no_gpu, Status::busy, Status::error}) {
    Inspection inspection;
    inspection.status = status;
    inspection.suite = {"link", "cold"};
    inspection.awaits_summary = true;
    const auto read = std::get<Inspection>(parse_result(result_text(inspection), "info.json"));
    EXPECT_EQ(read.status, status);
    EXPECT_EQ(read.suite, inspection.suite);
    EXPECT_TRUE(read.awaits_summary);
  }
}

TEST(GoogleBenchmark, ReadsWhatOldVersionsWroteForInfinity) {
  const Import file = imported(R"({"benchmarks": [
    {"name": "info", "rate": inf, "share": -nan, "none": null, "real_time": 10, "time_unit": "us"},
    {"name": "b", "real_time": nan, "time_unit": "us"}]})");
  EXPECT_EQ(names_in(file), (Names{"info", "b"}));
  EXPECT_DOUBLE_EQ(file.entries[0].seconds, 1e-5);
  EXPECT_TRUE(
      refuses([&] { checked_seconds(file.entries[1], file.path); }, "x.json:3: the real_time"));
}

TEST(GoogleBenchmark, KeepsTheInstantTheHostAndTheProgram) {
  const Import file = imported(R"({"context": {"date": "2026-10-25T02:50:00+02:00",
    "host_name": "node", "executable": "./build/sorts"}, "benchmarks": []})");
  EXPECT_EQ(file.date, "2026-10-25T00:50:00.000Z");
  EXPECT_EQ(file.facts, (Facts{{fact::host, "node"}, {fact::program, "sorts"}}));
  EXPECT_EQ(imported(R"({"context": {"host_name": null}, "benchmarks": []})").facts, Facts());
}

TEST(GoogleBenchmark, TellsRepetitionsFromTwoBenchmarksOfOneName) {
  const Import file = imported(R"({"benchmarks": [
    {"name": "a", "family_index": 0, "real_time": 1, "time_unit": "s"},
    {"name": "a", "family_index": 0, "real_time": 1, "time_unit": "s"},
    {"name": "a", "family_index": 1, "real_time": 9, "time_unit": "s"},
    {"name": "a_trimmed_mean", "run_type": "aggregate", "aggregate_name": "trimmed_mean",
     "real_time": 1, "time_unit": "s"}]})");
  EXPECT_EQ(names_in(file), (Names{"a", "a", "a #2"}));
}

TEST(UnreadableFiles, AreRefusedWithTheCause) {
  const std::string entry = R"({"name": "a", "real_time": 1, "time_unit": "s"})";
  const std::string whole = R"({"benchmarks": [)" + entry + "]}";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {std::string("\xff\xfe{\0\"\0", 6), "not UTF-16"},
      {"Using device 0\n" + whole, "no other output before"},
      {whole + "\n" + whole, "a file of its own"},
      {"{\"benchmarks\": [\n{\"iterations\": 1,000,000}]}", "x.json:2: not valid JSON"},
      {R"({"benchmarks": [{"iterations": 1,000,000}]})", "no thousands separators"},
      {R"({"benchmarks": [)" + entry + ",", "cut short"},
      {R"({"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "NS"}]})", "mean 'ns'"},
      {" \n", "the file is empty"},
      {"name,iterations,real_time,cpu_time\n", "seems to be Google Benchmark's CSV"},
      {"2026-01-31T08:15:00+00:00\nBenchmark  Time  CPU   Iterations\n", "console table"},
      {R"({"results": [{"command": "ls", "mean": 1}]})", "seems to be hyperfine's"},
      {R"({"machine_info": {}, "benchmarks": [{"name": "a", "stats": {}}]})", "pytest-benchmark"},
      {R"({"benchmarks": [{"name": "a", "axes": []}]})", "nvbench's list of benchmarks"},
      {R"({"verdict": "pass", "ratios": []})", "a report that umgate printed"},
      {R"({"benchmarks": [{"name": "a", "time": 1}]})", R"(a "real_time")"}};
  for (const auto& bad : cases) {
    EXPECT_TRUE(refuses([&] { parse_result(bad.first, "x.json"); }, bad.second));
  }
}

std::string summary(const std::string& tag, const std::string& value,
                    const std::string& name = "value") {
  return fmt::format(R"({{"tag": "{}", "data": [{{"name": "{}", "value": "{}"}}]}})", tag, name,
                     value);
}

std::string timed_state(const std::string& name, const std::string& summaries) {
  return fmt::format(R"({{"name": "{}", "is_skipped": false, "summaries": [{}]}})", name,
                     summaries);
}

std::string skipped_state(const std::string& name, const std::string& reason) {
  return fmt::format(
      R"({{"name": "{}", "summaries": null, "is_skipped": true, "skip_reason": "{}"}})", name,
      reason);
}

std::string nvbench_text(const std::string& states, int version = 1) {
  return fmt::format(
      R"({{"meta": {{"argv": ["bin/copies"], "version": {{"json": {{"major": {}}}, "nvbench": {{}}}}}},
    "devices": [{{"name": "Made GPU"}}], "benchmarks": [{{"name": "copy", "states": [{}]}}]}})",
      version, states);
}

const std::string cold_mean = "nv/cold/time/gpu/mean";

TEST(Nvbench, EachStateIsAnEntry) {
  const Import file = imported(nvbench_text(
      timed_state("T=U8",
                  summary("nv/batch/time/gpu/mean", "9") + "," + summary(cold_mean, "2e-06")) +
      "," +
      timed_state("T=U8", summary(cold_mean, "9") + "," + summary("nv/cold/time/gpu/median", "3")) +
      "," + timed_state("", summary("nv/cpu_only/time/cpu/mean", "4")) + "," +
      skipped_state("T=F16", "Not supported.") + "," +
      skipped_state("T=F64", "Unexpected error: out of memory")));
  ASSERT_EQ(names_in(file),
            (Names{"copy/T=U8", "copy/T=U8 #2", "copy", "copy/T=F16", "copy/T=F64"}));
  EXPECT_EQ(file.entries[0].seconds, 2e-6);
  EXPECT_EQ(file.entries[1].seconds, 3);
  EXPECT_EQ(file.entries[2].seconds, 4);
  EXPECT_TRUE(file.entries[3].skipped);
  EXPECT_TRUE(file.entries[4].error && !file.entries[4].skipped);
  EXPECT_EQ(file.facts, (Facts{{fact::gpu_name, "Made GPU"}, {fact::program, "copies"}}));
}

TEST(Nvbench, RefusesAnotherVersionAndABrokenTime) {
  EXPECT_TRUE(refuses([] { imported(nvbench_text("", 2)); }, "this is version 2"));
  EXPECT_TRUE(
      refuses([] { imported(nvbench_text(timed_state("T=U8", summary(cold_mean, "1,5")))); },
              "x.json:2: nv/cold/time/gpu/mean of 'T=U8' is '1,5'"));
}

TEST(Nvbench, UsesSavedSamplesOnlyIfTheyAreThoseOfTheFile) {
  ScratchFolder folder;
  const auto save = [&](const std::string& name, const std::vector<float>& samples) {
    std::string bytes(samples.size() * sizeof(float), '\0');
    std::memcpy(bytes.data(), samples.data(), bytes.size());
    folder.write(name, bytes);
  };
  const auto times = [&] {
    const std::string state =
        timed_state("T=U8", summary(cold_mean, "2") + "," +
                                summary("nv/json/bin:nv/cold/sample_times",
                                        "/elsewhere/out.json-bin/0.bin", "filename"));
    std::vector<double> seconds;
    for (const Entry& entry : imported(nvbench_text(state), folder.path / "old.json").entries) {
      seconds.push_back(entry.seconds);
    }
    return seconds;
  };
  EXPECT_EQ(times(), std::vector{2.0});
  save("out.json-bin/0.bin", {1, 2, 3});
  EXPECT_EQ(times(), (std::vector{1.0, 2.0, 3.0}));
  // A slower run has written to out.json since, and so replaced the samples.
  save("out.json-bin/0.bin", {2, 4, 6});
  EXPECT_EQ(times(), std::vector{2.0});

  std::vector<float> many(500, 1);
  many.resize(1000, 3);
  save("old.json-bin/0.bin", many);
  std::vector<double> stretches(25, 1);
  stretches.resize(50, 3);
  EXPECT_EQ(times(), stretches);
}

}  // namespace umgate::result_files_test
