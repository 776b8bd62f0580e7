#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <umgate/workloads.hpp>

namespace umgate {

class Sampler;

/// One timed thing. For each sample the engine runs `prepare`, waits for the GPU, times the work,
/// waits again, and verifies.
class Arm {
 public:
  using Action = std::function<void()>;

  explicit Arm(std::string name) : name_(std::move(name)) {}

  /// Untimed: puts pages and data in the state that the arm is about.
  Arm& prepare(Action action);
  /// Times, on the GPU, what `action` queues on the device's stream. The L2 cache is flushed first,
  /// and the stream is held while the work is queued, unless `action` blocks.
  Arm& time(Action action);
  /// The same, on another stream of the device. `stream` must live as long as the arms.
  Arm& time_on(const Stream& stream, Action action);
  /// Times `action` itself by the host's clock. It must wait for the GPU work that it queues,
  /// unless the arm is declared `Part::calls` or `Part::staging`.
  Arm& time_on_host(Action action);
  /// Untimed, after the work: a check besides those of the workloads. It throws DataError.
  Arm& verify(Action action);
  /// Not timed at all: a floor that follows from the hardware.
  Arm& constant(double seconds);

  /// Makes each sample the median of this many, for work of a few microseconds.
  Arm& repeat(int times);
  /// Never holds the stream. For an action whose own CUDA calls can block.
  Arm& unheld();
  /// The bytes that the work moves, from which reports give a bandwidth.
  Arm& moves(std::size_t bytes);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  friend class Sampler;
  std::string name_;
  Action prepare_;
  Action work_;
  Action verify_;
  const Stream* stream_ = nullptr;
  bool on_host_ = false;
  bool holdable_ = true;
  double constant_ = 0;
  int repeats_ = 1;
  std::size_t bytes_ = 0;
};

/// What a scenario's body builds. The body returns before any arm runs, so an arm's actions may
/// refer only to what `own` gave, to the device, and to copies.
class Arms {
 public:
  /// The engine makes this.
  Arms(Device& device, std::function<double()> link_rate)
      : device_(&device), link_rate_(std::move(link_rate)) {}
  Arms(const Arms&) = delete;
  Arms& operator=(const Arms&) = delete;
  ~Arms();

  /// Builds a `T(device, args...)`, or else a `T(args...)`, that lives as long as the arms.
  template <typename T, typename... Args>
  T& own(Args&&... args) {
    std::shared_ptr<T> object;
    if constexpr (std::is_constructible_v<T, Device&, Args...>) {
      object = std::make_shared<T>(*device_, std::forward<Args>(args)...);
    } else {
      object = std::make_shared<T>(std::forward<Args>(args)...);
    }
    if constexpr (std::is_base_of_v<Workload, T>) workloads_.push_back(object.get());
    owned_.push_back(object);
    return *object;
  }

  /// Each declared arm is either added or omitted.
  Arm& add(std::string name);
  /// This machine cannot run the arm. Its ratios are "not measured", for this reason.
  void omit(const std::string& name, std::string reason) {
    omitted_[name + suffix_] = std::move(reason);
  }
  /// A note that goes into the result.
  void note(std::string text) { notes_.push_back(std::move(text)); }

  /// The value of a parameter in this run of the body. Actions run later, so they need a copy.
  [[nodiscard]] std::string parameter(const std::string& name) const;
  /// The same, for a parameter whose values are integers.
  [[nodiscard]] std::int64_t number(const std::string& name) const;

  [[nodiscard]] Device& device() const { return *device_; }
  /// Bytes a second each way that the PCIe link could carry, or 0 where that is not known. Ask
  /// after some traffic, since an idle link may drop lanes.
  [[nodiscard]] double link_rate() const { return link_rate_(); }

 private:
  friend class Sampler;
  /// Throws Error if memory that existed when an arm was added has been released since.
  void check_buffers() const;

  Device* device_;
  std::function<double()> link_rate_;
  std::vector<std::shared_ptr<void>> owned_;
  std::vector<Workload*> workloads_;
  std::deque<Arm> arms_;
  std::map<std::string, std::string> omitted_;
  std::vector<std::string> notes_;
  std::map<std::string, std::string> parameters_;
  std::string suffix_;
  /// For each arm: the allocations made since the arm before it, and how many of them were alive.
  std::vector<std::pair<std::weak_ptr<const void>, long>> generations_;
};

}  // namespace umgate
