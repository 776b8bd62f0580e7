#include "measure/measure.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "cuda/allocate.hpp"
#include "cuda/host.hpp"
#include "cuda/neighbours.hpp"
#include "cuda/platform.hpp"
#include "cuda/runtime.hpp"
#include "measure/gpu_lock.hpp"
#include "measure/needs.hpp"
#include "measure/rounds.hpp"
#include "measure/stage.hpp"
#include "measure/turns.hpp"
#include "measure/watch.hpp"

namespace umgate {
namespace {

// A burst of other work on the host can cover all of a short process. A process that confirms a
// miss therefore takes rounds until it has run for this many seconds or has this many rounds.
constexpr double patient_time = 1;
constexpr std::size_t patient_rounds = 50;

std::size_t choose_managed_limit(const Device& device, const Device& second,
                                 const Settings& settings, bool in_turns) {
  if (settings.managed_limit == 0U) return 0;
  const std::size_t free = std::min(device.free_memory(), second.free_memory());
  const std::size_t limit = settings.managed_limit.value_or(free / 2);
  if (in_turns) return std::min(limit, free) / 2;
  return settings.allow_oversubscription ? limit : std::min(limit, free);
}

// Every process locks in the same order, or two that want both GPUs could each hold one.
void lock_all(const std::set<std::string>& uuids, double wait,
              std::map<std::string, Descriptor>& locks) {
  for (const auto& uuid : uuids) {
    if (!locks.contains(uuid)) locks.emplace(uuid, lock_gpu(uuid, wait));
  }
}

bool is_taken(const CudaError& failure) {
  return failure.status == cudaErrorDevicesUnavailable ||
         failure.status == cudaErrorMemoryAllocation;
}

// The second GPU is not the one under test, so that others have filled or reserved it is no error.
std::unique_ptr<Device> open_peer(const Gpu& second, std::size_t size, bool in_turns) {
  try {
    make_current(second);
    return std::make_unique<Device>(second.ordinal, size);
  } catch (const NoKernels&) {
    throw Skip("needs a second GPU that this build has kernels for, and has only a " + second.name);
  } catch (const CudaError& failure) {
    if (!is_taken(failure) || in_turns) throw;
    throw Busy(std::string("the second GPU is not free: ") + failure.what());
  }
}

void take_rounds(Sampler& sampler, Watch& watch, const Settings& settings,
                 const Undecided& undecided, Attempt& attempt) {
  std::mt19937 shuffler(std::random_device{}());
  const Process& process = attempt.processes.back();
  const double start = platform::now();
  const auto worth_another = [&](std::size_t rounds) {
    const double elapsed = platform::now() - start;
    if (rounds >= most_rounds || elapsed >= settings.max_time || !process.disturbances.empty()) {
      return false;
    }
    return (settings.patient && rounds < patient_rounds && elapsed < patient_time) ||
           !undecided(attempt).empty();
  };
  for (std::size_t round = 0; round < settings.least_rounds || worth_another(round); ++round) {
    for (Sample& sample : run_round(sampler, shuffler)) {
      sample.round = round;
      attempt.samples.push_back(std::move(sample));
    }
    watch.glance();
  }
  watch.look();
}

void read_facts(const std::vector<Gpu>& gpus, const Gpu& chosen, const Monitor& monitor,
                Facts& facts) {
  for (const Facts& more : {gpu_facts(gpus, chosen), monitor.facts(), host_facts(),
                            bind_to_gpu_node(chosen.pci_address)}) {
    merge(facts, more);
  }
  facts[fact::link_loaded] = unknown;
}

// Runs `work`, and records in `result` how it ended.
void record_outcome(OwnResult& result, const std::function<void()>& work) {
  result.simulated = platform::simulated();
  result.status = Status::complete;
  const auto end_with = [&](Status status, const std::exception& cause) {
    result.status = status;
    result.reason = cause.what();
  };
  try {
    work();
  } catch (const InputError&) {
    throw;
  } catch (const NoGpu& cause) {
    end_with(Status::no_gpu, cause);
  } catch (const LeftOut& cause) {
    end_with(Status::left_out, cause);
  } catch (const Skip& cause) {
    end_with(Status::skipped, cause);
  } catch (const Busy& cause) {
    end_with(Status::busy, cause);
  } catch (const std::exception& cause) {
    end_with(Status::error, cause);
  }
  if (result.facts.empty() && result.status != Status::complete) result.facts = host_facts();
}

}  // namespace

struct Session::Machine {
  explicit Machine(const std::string& device)
      : gpus(find_gpus()), chosen(choose_gpu(gpus, device)), monitor(chosen.pci_address) {
    read_facts(gpus, chosen, monitor, facts);
  }

  std::vector<Gpu> gpus;
  Gpu chosen;
  Monitor monitor;
  Facts facts;
  std::map<std::string, Descriptor> locks;
  PinnedSpares spares;
};

Session::Session(Settings settings) : settings_(std::move(settings)) {}

Session::~Session() = default;

Session::Machine& Session::machine() {
  if (!machine_) machine_ = std::make_unique<Machine>(settings_.device);
  return *machine_;
}

// Checks the needs and takes the locks. Returns the second GPU, which is the first again for a
// scenario that needs only one.
const Gpu& Session::admit(const Declaration& scenario) {
  Machine& known = machine();
  check_needs(scenario, known.gpus, known.facts, settings_);
  // Under confidential computing the driver turns pinned memory into managed memory, which the
  // managed limit could not count.
  if (known.monitor.confidential())
    throw Skip("confidential computing is on, which umgate does not support");

  const bool paired = std::ranges::count(scenario.needs, Need::second_gpu) > 0;
  const Gpu& second = paired ? *choose_peer(known.gpus, known.chosen) : known.chosen;
  if (!settings_.guest) lock_all({known.chosen.uuid, second.uuid}, settings_.wait, known.locks);
  return second;
}

std::unique_ptr<Stage> Session::set_up_with(const Gpu& second, const Declaration& scenario,
                                            std::size_t size, bool in_turns) {
  const Gpu& chosen = machine().chosen;
  std::unique_ptr<Device> peer;
  if (second.ordinal != chosen.ordinal) peer = open_peer(second, size, in_turns);
  make_current(chosen);
  auto device = std::make_unique<Device>(chosen.ordinal, size, peer.get());
  set_managed_limit(choose_managed_limit(*device, peer ? *peer : *device, settings_, in_turns),
                    settings_.managed_limit.has_value());
  // Where the host and the GPU are coherent, PCIe is not the path that data takes.
  const bool pcie = !chosen.host_tables && !chosen.integrated;
  const auto link_rate = [pcie, monitor = &machine().monitor] {
    return pcie ? monitor->peak_link_rate() : 0;
  };
  return std::make_unique<Stage>(scenario, std::move(peer), std::move(device), link_rate,
                                 settings_.hold);
}

void Session::reserve(const Declaration& scenario) {
  admit(scenario);
  make_current(machine().chosen);
}

std::unique_ptr<Stage> Session::set_up(const Declaration& scenario, std::size_t size) {
  return set_up_with(admit(scenario), scenario, size);
}

void Session::measure_on_gpu(const Declaration& scenario, const Undecided& undecided,
                             const Turn& turn, Attempt& attempt) {
  attempt.facts = machine().facts;
  const Gpu& chosen = machine().chosen;
  const Gpu& second = admit(scenario);
  if (turn) note_partner(static_cast<unsigned>(std::stoul(turn(std::to_string(getpid())))));
  std::optional<Monitor> peer_monitor;
  std::vector<const Monitor*> monitors = {&machine().monitor};
  if (second.ordinal != chosen.ordinal)
    monitors.push_back(&peer_monitor.emplace(second.pci_address));
  // A scenario that only checks data is not affected by neighbours, and does not wait for them.
  const bool timed = !scenario.arms.empty() && (chosen.concurrent || settings_.time_limited);
  std::optional<Watch> watch;
  if (timed) watch.emplace(std::move(monitors), settings_, attempt);
  if (turn) turn("");

  std::unique_ptr<Stage> stage;
  // Only for transfers: the other groups check what pinning and freeing themselves do.
  const auto with_spares = [&](const std::function<void()>& work) {
    if (scenario.group != "transfer") return work();
    machine().spares.serve(attempt.size, work);
  };
  try {
    with_spares([&] { stage = set_up_with(second, scenario, attempt.size, turn != nullptr); });
  } catch (const CudaError& failure) {
    // A GPU that is full, or in exclusive mode, may still serve two sides one after the other.
    if (turn && is_taken(failure)) throw Skip(failure.what());
    throw;
  }
  Sampler& sampler = stage->sampler;
  sampler.describe(attempt);
  const std::string cpu = turn ? turn(SharedCpu::present()) : "";
  sampler.warm_up();
  if (scenario.arms.empty()) return;
  if (!timed) throw LeftOut(timing_is_limited);
  if (!settings_.hold) attempt.processes.back().disturbances.emplace_back("--no-hold was given");
  if (turn) {
    take_turns(sampler, *watch, turn, SharedCpu(cpu), undecided, attempt);
  } else if (!sampler.arms().empty()) {
    take_rounds(sampler, *watch, settings_, undecided, attempt);
  }
  with_spares([&] { stage.reset(); });
}

Attempt Session::measure(const Declaration& scenario, std::size_t size, const Undecided& undecided,
                         const Turn& turn) {
  Attempt attempt;
  attempt.scenario = scenario;
  attempt.size = size;
  attempt.processes.emplace_back();
  record_outcome(attempt, [&] {
    measure_on_gpu(scenario, undecided, turn, attempt);
    // Everything has been released by now, and a release that failed shows here.
    check_direct_calls();
  });
  return attempt;
}

Inspection Session::inspect() {
  Inspection inspection;
  record_outcome(inspection, [&] { inspection.facts = machine().facts; });
  return inspection;
}

// Pages that migrate and access between GPUs leave state in the driver, and a user's own scenario
// may leave anything. How the driver carries out copies depends on that state: a graph of them took
// a third longer after other scenarios. All those get a process each, as they do under CTest.
bool may_share_process(const Declaration& scenario) {
  return (scenario.group == "transfer" || scenario.group == "addressing") &&
         std::ranges::count(scenario.arms, Part::copying, &ArmDeclaration::part) == 0 &&
         std::ranges::all_of(scenario.needs, [](Need need) { return need == Need::copy_engine; });
}

std::optional<OwnResult> foreseen_skip(const Declaration& scenario, const Settings& settings,
                                       const OwnResult& machine) {
  OwnResult skip = machine;
  if (skip.facts.contains(fact::link_loaded)) skip.facts[fact::link_loaded] = unknown;
  if (machine.status == Status::no_gpu || machine.status == Status::error) return skip;
  record_outcome(skip, [&] { check_known_needs(scenario, machine.facts, settings); });
  return skip.status == Status::complete ? std::nullopt : std::optional(std::move(skip));
}

}  // namespace umgate
