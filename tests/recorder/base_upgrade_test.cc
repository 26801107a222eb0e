#include "recorder/base_upgrade.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "commit.h"
#include "histories.h"
#include "recorder/pruning.h"
#include "store/index/state_index.h"
#include "store/log/log.h"
#include "store/temporary_directory.h"

namespace poolbook {
namespace {

TEST(BaseUpgrade, TheReleasesPrunedStoreGainsAFactThatItsBaseLacks) {
  const TemporaryDirectory directory;
  const std::string unpack =
      fmt::format("tar -xzf '{}/formats/1/store.tar.gz' -C '{}'", POOLBOOK_TESTS_DIR, directory.path().string());
  ASSERT_EQ(std::system(unpack.c_str()), 0);
  Store store{directory.path(), Store::Mode::write};
  const Base base = read_base(store.read());
  rebuild_indexes(store);
  EXPECT_EQ(read_base(store.read()).hash(), base.hash());

  const State upgraded = load_base(store.read(), base.last.seq);
  std::size_t gained = 0;
  for (const auto& [name, bytes] : base.scopes) {
    const Scope stored = decode_scope(bytes);
    for (const auto& [key, before] : stored.all<InfraPool>()) {
      const InfraPool& after = upgraded.scope(name).all<InfraPool>().at(key);
      EXPECT_EQ(after.meta, before.meta);
      gained += !before.generation && after.generation ? 1 : 0;
    }
  }
  EXPECT_GT(gained, 0U);

  // What the rules remembered has become typed rows, under the same keys.
  std::size_t converted = 0;
  for (const auto& [name, bytes] : base.scopes) {
    const Scope stored = decode_scope(bytes);
    EXPECT_TRUE(upgraded.scope(name).all<Tally>().empty());
    for (const auto& [key, tally] : stored.all<Tally>()) {
      const RuleMemory& memory = upgraded.scope(name).all<RuleMemory>().at(key);
      EXPECT_EQ(memory.rows, std::ssize(tally.marks));
      if (key.find("/ReplicaFight/") == std::string::npos) continue;
      const auto sizes = std::ranges::find(memory.columns, "size", &MemoryColumn::name);
      ASSERT_NE(sizes, memory.columns.end());
      EXPECT_EQ(sizes->numbers.back(), tally.marks.back().value);
      ++converted;
    }
  }
  EXPECT_GT(converted, 0U);
}

TEST(BaseUpgrade, WhatAKeptVersionCannotTellStaysAsItWas) {
  const Timestamp start = *parse_time("2026-01-01T00:00:00Z");
  const auto node = [&](int minute, const char* metadata, const char* rest) {
    return TimedLine{start + std::chrono::minutes{minute}, EventType::object_modified, "team/east",
                     fmt::format(R"({{"apiVersion":"v1","kind":"Node","metadata":{{{}}},{}}})", metadata, rest)};
  };
  const auto pool = [&](int minute, const char* replicas) {
    return TimedLine{start + std::chrono::minutes{minute}, EventType::object_modified, "management",
                     fmt::format(R"({{"apiVersion":"cluster.x-k8s.io/v1beta2","kind":"MachinePool","metadata":)"
                                 R"({{"namespace":"team","name":"p"}},"spec":{{"clusterName":"east","replicas":{}}}}})",
                                 replicas)};
  };
  const char* const undated = R"("status":{"conditions":[{"type":"Ready","status":"True"}]})";
  const TemporaryDirectory directory;
  Store store{directory.path(), Store::Mode::create_or_write};
  Recorder recorder{store, {}};
  for (const TimedLine& line :
       {node(0, R"("name":"undated","uid":"1")", undated), pool(0, "3"),
        node(1, R"("name":"undated","annotations":{"no":"fact"})", undated), pool(2, R"("many")")}) {
    ASSERT_EQ(recorder.record({.items = {line.input()}}, {}).accepted, 1U);
  }
  commit(recorder, store);

  const ReadSnapshot snapshot = store.read();
  const Base base = base_for_pruning(snapshot, snapshot.head(), {});
  const State upgraded = upgrade_base_state(snapshot, base);
  EXPECT_EQ(upgraded.scope(cluster_scope({"team", "east"})).all<Pool>().at("p").replicas, 3);
  for (const auto& [name, bytes] : base.scopes) EXPECT_TRUE(encode_scope(upgraded.scope(name)) == bytes) << name;
}

}  // namespace
}  // namespace poolbook
