#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace umgate {

class Arms;

/// Bytes a buffer unless `--size` says otherwise: 16,777,827 floats, a multiple of no block size.
inline constexpr std::size_t default_size = 16'777'827 * sizeof(float);

/// The part of the machine that sets an arm's time. A failure is traced to its cause by these.
enum class Part {
  other,
  constant,    ///< Nothing: a floor computed from the hardware's peak rate.
  gpu,         ///< Kernels on the GPU's own memory.
  link,        ///< Copies of pinned memory.
  remote,      ///< Kernels on the host's memory.
  staging,     ///< Copies of pageable memory.
  overlap,     ///< Work that should run at the same time.
  migration,   ///< Prefetches.
  faults,      ///< Migration on demand.
  placement,   ///< Work that is fast only if its pages were put in the right place.
  calls,       ///< The host's time inside the driver.
  host,        ///< The CPU on its own memory.
  peer,        ///< Traffic between two GPUs.
  latency,     ///< Single round trips between the GPU and the host.
  allocation,  ///< Getting and freeing memory.
  copying,     ///< Copies whose method the driver chooses: small, batched, or within the GPU.
};

/// The parts of a ratio's two arms, in its order: `{Part::faults, Part::link}`.
struct Parts {
  Part numerator = Part::other;
  Part denominator = Part::other;
};

/// How far a calibrated ratio may move at least, whatever its parts: `Margin{0.10}` is 10%. It is
/// for ratios that drift with the host, so `--host-tolerance` scales it.
struct Margin {
  double least;
  bool calibrated = true;
};

/// For a ratio that follows the speed of the host's CPU and memory. On a shared host that drifts by
/// tens of percent over minutes, which a calibration is too short to see.
inline constexpr Margin host_margin{0.15};

/// For a ratio that drifts too much for any useful margin. Only fixed limits judge it.
inline constexpr Margin limits_only{host_margin.least, false};

/// What a scenario is skipped without.
enum class Need {
  managed,           ///< Managed memory, of any paradigm.
  paging,            ///< Managed memory with demand paging, prefetch and advice.
  system_memory,     ///< HMM or ATS.
  discard,           ///< CUDA 13, and demand paging on every GPU.
  oversubscription,  ///< `--allow-oversubscription`, and a GPU with memory of its own.
  copy_engine,       ///< Copies that run beside kernels.
  second_gpu,
  migration,  ///< Demand paging, and a GPU with memory of its own for pages to move to.
};

struct ArmDeclaration {
  std::string name;
  Part part = Part::other;
  /// The name of the Google Benchmark that this arm is. Empty for an arm that the body adds.
  std::string benchmark = {};
};

struct ParameterDeclaration {
  std::string name;
  std::vector<std::string> values;
};

struct RatioDeclaration {
  ArmDeclaration numerator;
  ArmDeclaration denominator;
  /// What to blame for a value under a shipped bound, where that is not a slow denominator.
  std::optional<Part> when_low;
  /// Whether it follows the speed of the host's CPU and memory.
  bool host_bound = false;
  /// The least margin of such a ratio, in multiples of `--host-tolerance`.
  double host_scale = 1;
  /// False if it drifts too much for a calibration, so that only fixed limits judge it.
  bool calibrated = true;

  [[nodiscard]] std::string id() const { return numerator.name + "/" + denominator.name; }
};

/// All that is known of a scenario without running it.
struct Declaration {
  std::string name;
  std::string about;
  std::string group = "custom";
  bool quick = false;
  bool sized = true;
  int revision = 1;
  std::vector<Need> needs;
  std::vector<ParameterDeclaration> parameters;
  /// Once registered, there is one of each arm and ratio for each combination of values.
  std::vector<ArmDeclaration> arms;
  std::vector<RatioDeclaration> ratios;
  void (*body)(Arms&) = nullptr;
  /// Whether a buffer that outlives an `add` must outlive the body too. It is set where a ratio
  /// declares an arm, since a scenario written for an earlier release may rightly have such a one.
  bool checks_buffers = false;
  std::string method = {};
};

/// Builds a declaration. Mistakes in it are reported when the program starts.
class Scenario {
 public:
  /// `body` sets the arms up; it runs once in each measuring process. The CTest test is
  /// `umgate.<name>`. Names of scenarios, groups and arms hold letters, digits, `-` and `_`.
  Scenario(std::string name, void (*body)(Arms&));
  /// A scenario whose arms are all benchmarks needs no body.
  explicit Scenario(std::string name) : Scenario(std::move(name), nullptr) {}

  /// One sentence for `umgate list`.
  Scenario& about(std::string text);
  /// The calls that the arms time, for `umgate explain` and for whoever reads a bug report.
  Scenario& method(std::string text);
  /// The test's label besides `unified-memory`.
  Scenario& group(std::string label);
  /// Adds the label `quick`.
  Scenario& quick();
  /// The work does not depend on `--size`, so bounds hold at any size.
  Scenario& unsized();
  /// Raise it when a change moves the ratios: older calibrations are then set aside.
  Scenario& revision(int number);
  Scenario& needs(Need need);
  /// The body runs once for each value, an integer or a name, and each arm and ratio exists once
  /// for each: with the value 64, the ratio "a/b" is "a-64/b-64". Several parameters give every
  /// combination.
  template <typename T>
  Scenario& parameter(std::string name, const std::vector<T>& values) {
    std::vector<std::string> texts;
    for (const T& value : values) {
      if constexpr (std::is_integral_v<T>) {
        texts.push_back(std::to_string(value));
      } else {
        texts.emplace_back(value);
      }
    }
    declaration_.parameters.push_back({std::move(name), std::move(texts)});
    return *this;
  }
  template <typename T>
  Scenario& parameter(std::string name, std::initializer_list<T> values) {
    return parameter(std::move(name), std::vector<T>(values));
  }
  /// `id` is "numerator/denominator", which declares both arms. No two scenarios share one. The
  /// parts let a failure name its likely cause, and need stating only once for each arm. Without a
  /// margin, the ratio gets the one that suits them.
  Scenario& ratio(const std::string& id, Parts parts, std::optional<Margin> margin = std::nullopt);
  Scenario& ratio(const std::string& id, Margin margin) { return ratio(id, Parts(), margin); }
  /// `when_low` is what to blame for a value under a limit, where that is not a slow denominator.
  Scenario& ratio(const std::string& id, Parts parts, Part when_low);
  Scenario& ratio(const std::string& id, std::optional<Part> when_low = std::nullopt);
  /// An arm that is in no ratio, or is declared ahead of its ratios.
  Scenario& arm(std::string name, Part part = Part::other);
  /// An arm that is a `BENCHMARK()` linked into the program, which the body does not add.
  /// `benchmark_name` is as Google Benchmark lists it, with or without endings such as
  /// "/manual_time". In it, "{count}" stands for the value of the parameter "count".
  Scenario& benchmark(std::string arm_name, std::string benchmark_name, Part part = Part::other);
  /// The same as `ratio(id, Margin{scale * 0.15})`.
  Scenario& host_bound_ratio(const std::string& id, double scale = 1);
  /// The same as `ratio(id, limits_only)`.
  Scenario& uncalibrated_ratio(const std::string& id) { return ratio(id, limits_only); }

 private:
  friend struct Registration;
  ArmDeclaration declared_arm(const std::string& name, Part part);

  Declaration declaration_;
  std::string mistake_;
};

/// One of these at namespace scope adds a scenario to the program.
struct Registration {
  Registration(const Scenario& scenario);
};

}  // namespace umgate
