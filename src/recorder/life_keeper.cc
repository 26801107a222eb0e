#include "recorder/life_keeper.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>

#include "model/system.h"
#include "query/lives/summariser.h"
#include "store/bulk_writer.h"

namespace poolbook {
namespace {

using KeeperClock = std::chrono::steady_clock;

// Pruning and erasing wait for a turn to end.
constexpr std::chrono::seconds longest_keeper_turn{3};
constexpr std::chrono::milliseconds between_busy_turns{100};
// Once it has caught up, the keeper rests for this many times as long as its last turn took, within these bounds.
constexpr int rest_for_work = 100;
constexpr std::chrono::seconds shortest_keeper_rest{2};
constexpr std::chrono::seconds longest_keeper_rest{60};

std::vector<StaleLives> due_lives(const ReadSnapshot& snapshot) {
  std::vector<StaleLives> stale = stale_lives(snapshot);
  std::erase_if(stale, std::mem_fn(&StaleLives::is_settling));
  return stale;
}

// Returns whether it stored them all before `may_go_on` said no.
bool store_summaries(Store& store, const ReadSnapshot& snapshot, std::vector<StaleLives> stale,
                     const std::function<bool()>& may_go_on) {
  if (stale.empty()) return true;
  BulkWriter writer{store};
  bool is_whole = true;
  summarise_lives(snapshot, std::move(stale), [&](const SummarisedLives& summarised) {
    put_lives(writer.next(), snapshot, summarised);
    is_whole = may_go_on();
    return is_whole;
  });
  writer.finish();
  return is_whole;
}

// Returns how long to rest. `kept` is the state of the store for which all was last stored.
Duration take_keeper_turn(Store& store, std::string& kept, const std::stop_token& stop) {
  // An erasure or a rebuild must not be followed by summaries from before it.
  const std::unique_lock maintenance{store.maintenance(), std::try_to_lock};
  if (!maintenance || store.is_being_rebuilt() || !store.indexes_are_current()) {
    kept.clear();
    return shortest_keeper_rest;
  }
  const ReadSnapshot snapshot = store.read();
  const std::string state = Key{}.add(snapshot.head().seq).add(snapshot.floor().seq).string();
  if (state == kept) return shortest_keeper_rest;
  const KeeperClock::time_point start = KeeperClock::now();
  const auto may_go_on = [&] { return !stop.stop_requested() && KeeperClock::now() < start + longest_keeper_turn; };
  if (!store_summaries(store, snapshot, due_lives(snapshot), may_go_on)) return between_busy_turns;
  kept = state;
  const auto took = std::chrono::duration_cast<Duration>(KeeperClock::now() - start);
  return std::clamp<Duration>(rest_for_work * took, shortest_keeper_rest, longest_keeper_rest);
}

void log_keeper_fault(const std::exception& fault) {
  spdlog::warn("cannot store the summaries of Nodes' lives, so reports may be slow: {}", fault.what());
}

}  // namespace

void keep_life_summaries(Store& store) try {
  constexpr std::size_t most_threads = 8;
  const ReadSnapshot snapshot = store.read();
  std::vector<std::vector<StaleLives>> shares = divide_for_threads(
      due_lives(snapshot), std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, most_threads));
  std::vector<std::future<bool>> runs;
  runs.reserve(shares.size());
  for (std::vector<StaleLives>& share : shares) {
    runs.push_back(std::async(std::launch::async,
                              [&] { return store_summaries(store, snapshot, std::move(share), [] { return true; }); }));
  }
  for (std::future<bool>& run : runs) run.get();
} catch (const std::exception& fault) {
  log_keeper_fault(fault);
}

LifeKeeper::LifeKeeper(Store& store)
    : thread_([&store](const std::stop_token& stop) {
        std::string kept;
        for (Duration rest = shortest_keeper_rest; pause(rest, stop);) {
          try {
            rest = take_keeper_turn(store, kept, stop);
          } catch (const std::exception& fault) {
            log_keeper_fault(fault);
            rest = longest_keeper_rest;
          }
        }
      }) {}

}  // namespace poolbook
