// Several servers and one bucket, through three minutes of faults and then a calm.

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>

#include "model/system.h"
#include "takeover/process.h"

namespace poolbook::simulation {
namespace {

using namespace std::chrono_literals;

class Simulation {
 public:
  explicit Simulation(std::uint64_t seed) : world_(seed) {
    const bool has_lease = world_.chance(50);
    for (std::uint64_t index = 0, count = 3 + world_.below(3); index < count; ++index) {
      const TakeoverMachine::Settings settings{
          .read_only = index == 0, .interval = world_.chance(50) ? 1s : 400ms, .timeout = world_.chance(50) ? 15s : 5s};
      processes_.emplace_back(world_, settings, has_lease && world_.chance(80)).start();
    }
  }

  // Throws Violation.
  void run() {
    keep_sending();
    const bool prunes = world_.chance(60);
    if (world_.chance(70)) keep_merging(1s + world_.up_to(20s), prunes);
    storm();
    calm();
    hand_over();
    check_nothing_is_lost();
  }

  [[nodiscard]] const World& world() const { return world_; }

 private:
  Process& any() { return processes_[world_.below(processes_.size())]; }

  // Most faults befall a writer, where they matter most.
  Process& victim() {
    const auto writer = std::ranges::find_if(processes_, &Process::is_writer);
    return writer != processes_.end() && world_.chance(50) ? *writer : any();
  }

  Process& sole_writer() {
    require(std::ranges::count_if(processes_, &Process::is_writer) == 1, "there is not exactly one writer in a calm");
    return *std::ranges::find_if(processes_, &Process::is_writer);
  }

  void keep_sending() {
    if (is_sending_) {
      for (Process& process : processes_) process.offer(world_.chance(25));
    }
    world_.after(world_.up_to(600ms), [this] { keep_sending(); });
  }

  void keep_merging(Duration longest_wait, bool prunes) {
    for (Process& process : processes_) {
      process.merge();
      if (prunes && world_.now() < 3min) process.prune();
    }
    world_.after(world_.up_to(longest_wait), [=, this] { keep_merging(longest_wait, prunes); });
  }

  // A loss with no commit after it is left out, since it looks like the log's end. docs/bucket.md warns of that.
  void lose_segment(Duration time) {
    const auto last_commit =
        std::ranges::find(world_.log.rbegin(), world_.log.rend(), Segment::Kind::commit, &Segment::kind);
    if (world_.lost || last_commit == world_.log.rend() || last_commit->number < world_.last_merged + 2) return;
    // Where it can, the loss hits the number that a process which has fallen behind would upload next.
    std::uint64_t number = world_.last_merged + 1 + world_.below(last_commit->number - world_.last_merged - 1);
    for (const Process& process : processes_) {
      const std::uint64_t next = process.disk.cache.size() + 1;
      if (process.is_writer() && world_.last_merged < next && next < last_commit->number) number = next;
    }
    world_.objects.erase(*(world_.lost = number));
    world_.after(time, [this, number] {
      world_.objects[number] = world_.log[number - 1];
      world_.lost.reset();
    });
  }

  void lose_segment_under(Process& process) {
    const Duration pause = 5s + world_.up_to(30s);
    process.pause_before_upload(pause);
    world_.after(pause, [this] { lose_segment(world_.up_to(10s)); });
  }

  void storm() {
    const Duration between_faults = 2s + world_.up_to(20s);
    const std::uint64_t worst_percent = 1 + world_.below(60);
    while (world_.now() < 3min) {
      if (world_.chance(30)) world_.percent_faulty = world_.chance(30) ? 0 : world_.below(worst_percent + 1);
      if (world_.chance(30)) is_sending_ = world_.chance(70);
      if (world_.chance(30)) lose_segment(world_.up_to(40s));
      cause_fault(victim());
      world_.run_for(world_.up_to(between_faults));
    }
  }

  void cause_fault(Process& process) {
    const Duration time = 1ms + world_.up_to(world_.chance(50) ? 3s : 40s);
    switch (world_.below(12)) {
      case 0: return process.pause(time, false);
      case 1: return process.pause(time, true);
      case 2: return process.cut_off(time);
      case 3: world_.outage_until = world_.now() + time; return;
      case 4: return process.step_wall_clock(world_.chance(50) ? world_.up_to(2min) - 1min : world_.up_to(96h) - 48h);
      case 5: return process.erase();
      case 6: process.stop(); break;
      case 7: process.crash(); break;
      case 8:
        process.crash();
        process.disk = {.id = world_.unique()};
        break;
      case 9: return process.pause_before_upload(1ms + world_.up_to(40s));
      case 10: return lose_segment_under(process);
      default:  // As from a snapshot of another's volume.
        process.crash();
        process.disk = victim().disk;
    }
    world_.after(time, [&process] { process.start(); });
  }

  void calm() {
    world_.percent_faulty = 0;
    is_sending_ = true;
    world_.run_for(45s);  // Every pause, outage and late upload ends within this.
    for (Process& process : processes_) process.start();
    expect_writes_within(35s, "no writer came once the faults had stopped");

    world_.run_for(20s);
    const std::uint64_t term = world_.log.back().term;
    is_sending_ = false;
    world_.run_for(35s);
    is_sending_ = true;
    expect_writes_within(5s, "a writer stopped writing in a calm");
    require(world_.log.back().term == term, "a healthy writer was replaced");
  }

  void hand_over() {
    Process& stopped = sole_writer();
    const std::uint64_t term = world_.log.back().term;
    stopped.stop();
    while (stopped.is_running()) world_.run_for(100ms);
    const auto last = std::ranges::find(world_.log.rbegin(), world_.log.rend(), term, &Segment::term);
    require(last->kind == Segment::Kind::resignation, "a writer stopped without resigning");
    expect_writes_within(10s, "no standby took over from a writer that resigned");
    stopped.start();
    settle_copies();

    Process& killed = sole_writer();
    killed.crash();
    expect_writes_within(2 * killed.settings().timeout + 10s, "no standby took over from a writer that died");
    killed.start();
    settle_copies();
  }

  // A standby on a copy of the new writer's directory takes that one's segments for its own, and so takes over once.
  void settle_copies() {
    const auto has_last_author = [this](const Process& process) {
      return !process.settings().read_only && process.disk.id == world_.log.back().author;
    };
    for (const Duration deadline = world_.now() + 20s; std::ranges::count_if(processes_, has_last_author) > 1;) {
      require(world_.now() < deadline, "two copies of a directory keep taking over from each other");
      world_.run_for(100ms);
    }
    world_.run_for(3s);
  }

  void expect_writes_within(Duration time, const char* violation) {
    const Duration deadline = world_.now() + time;
    for (const std::size_t before = world_.acknowledged.size(); world_.acknowledged.size() == before;) {
      require(world_.now() < deadline, violation);
      world_.run_for(100ms);
    }
  }

  void check_nothing_is_lost() {
    is_sending_ = false;
    world_.run_for(5s);
    for (const Process& process : processes_) {
      const std::vector<Segment>& cache = process.disk.cache;
      require(cache.size() == world_.log.size(), "a process did not catch up");
      for (const Segment& segment : world_.acknowledged) {
        require(segment.number <= cache.size() && cache[segment.number - 1].hash == segment.hash,
                "lost: an acknowledged event is not in the log");
      }
    }
    for (const Segment& segment : world_.acknowledged) {
      require(
          segment.number <= world_.last_merged || world_.get(segment.number).value_or(Segment{}).hash == segment.hash,
          "lost: an acknowledged event is not in the bucket");
    }
    world_.tally["events acknowledged"] = world_.acknowledged.size();
  }

  World world_;
  std::deque<Process> processes_;
  bool is_sending_ = true;
};

std::uint64_t seed_from(const std::string& variable, std::uint64_t otherwise) {
  const std::string asked = environment_variable(variable);
  return asked.empty() ? otherwise : std::stoull(asked);
}

TEST(TakeoverSimulation, NeverForksOrLosesAnEventAndFindsAWriterAgain) {
  const std::uint64_t first = seed_from("POOLBOOK_FIRST_SEED", 1);
  const std::uint64_t last = seed_from("POOLBOOK_LAST_SEED", first + 49);
  Tally tally;
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    Simulation simulation{seed};
    try {
      simulation.run();
    } catch (const std::exception& violation) {
      FAIL() << "seed " << seed << ", after " << format_duration(simulation.world().now()) << ": " << violation.what();
    }
    for (const auto& [what, count] : simulation.world().tally) tally[what] += count;
  }
  for (const auto& [what, count] : tally) std::cout << count << ' ' << what << '\n';
  if (last - first < 49) return;
  for (const char* what :
       {"claims lost", "claims after silence", "writers fenced", "resignations", "uploads given up",
        "uploads found by reading back", "looks that met an upload", "uploads to a number that a merge had freed",
        "uploads to a pruned number", "caches started from a base", "holes found", "uploads into a hole"})
    EXPECT_GT(tally[what], 0U) << "the simulation no longer reaches: " << what;
}

TEST(TakeoverSimulation, RunsTheSameForTheSameSeed) {
  const auto landings = [](std::uint64_t seed) {
    Simulation simulation{seed};
    simulation.run();
    std::vector<Duration> times;
    for (const Segment& segment : simulation.world().log) times.push_back(segment.landed_at);
    return times;
  };
  EXPECT_TRUE(landings(7) == landings(7));
  EXPECT_FALSE(landings(7) == landings(8));
}

}  // namespace
}  // namespace poolbook::simulation
