// A replay reads what its window and its pool hold, however much else the log does.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "commit.h"
#include "histories.h"
#include "query/replay.h"
#include "recorder/recorder.h"
#include "store/temporary_directory.h"

namespace poolbook {
namespace {

Timestamp second_of_day(int second) { return *parse_time("2026-01-01T00:00:00Z") + std::chrono::seconds{second}; }

// Each second from `first` up to 100, the pool of each cluster is scaled and its infrastructure pool is edited.
void record_scaling(Store& store, int clusters, int first) {
  Recorder recorder{store, {}};
  const auto record = [&](int second, std::string_view group, std::string_view kind, int cluster) {
    const std::string json = fmt::format(
        R"({{"apiVersion":"{0}/v1beta2","kind":"{1}","metadata":{{"namespace":"team","name":"p{2}","uid":"{1}{2}",)"
        R"("resourceVersion":"{3}"}},"spec":{{"clusterName":"c{2}","replicas":{3},"maxSize":{3},"template":{{"spec":)"
        R"({{"infrastructureRef":{{"kind":"AWSMachinePool","name":"p{2}"}}}}}}}}}})",
        group, kind, cluster, second);
    const TimedLine line{.time = second_of_day(second), .source = "management", .json = json};
    recorder.record({.items = {line.input()}}, {});
  };
  for (int second = first; second < 100; ++second) {
    for (int cluster = 0; cluster < clusters; ++cluster) {
      record(second, "cluster.x-k8s.io", "MachinePool", cluster);
      record(second, "infrastructure.cluster.x-k8s.io", "AWSMachinePool", cluster);
    }
  }
  commit(recorder, store);
}

struct ReplayCost {
  std::size_t replayed = 0;
  std::size_t read = 0;  // Also those read to name actors.
};

ReplayCost cost_of_last_seconds(const std::string& pool, int clusters, int first) {
  const TemporaryDirectory directory;
  Store store{directory.path(), Store::Mode::create_or_write};
  record_scaling(store, clusters, first);
  ReadSnapshot reading = store.read();
  ReplayCost cost;
  reading.on_event_read = [&](Sequence /*seq*/) { ++cost.read; };
  const Replay result = replay(reading, {.pool = PoolId::from_stored_text(pool), .window = {second_of_day(90)}});
  EXPECT_TRUE(result.identical());
  cost.replayed = result.events;
  return cost;
}

TEST(ReplayCost, FollowsTheWindowAndThePool) {
  const ReplayCost least = cost_of_last_seconds("team/p0", 1, 80);
  EXPECT_EQ(least.replayed, 20);
  const ReplayCost among_others = cost_of_last_seconds("team/p0", 5, 1);
  EXPECT_EQ(among_others.replayed, least.replayed);
  EXPECT_EQ(among_others.read, least.read);
  EXPECT_EQ(cost_of_last_seconds("", 5, 80).replayed, 5 * least.replayed);
}

}  // namespace
}  // namespace poolbook
