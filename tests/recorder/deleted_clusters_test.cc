#include "recorder/deleted_clusters.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <utility>

#include "codec/inputs.h"
#include "codec/records.h"
#include "model/gap_reasons.h"
#include "model/watch_cursor.h"
#include "query/replay.h"
#include "recorder/indexer.h"
#include "recorder/retention.h"
#include "recorder/writer.h"
#include "store/index/state_index.h"
#include "store/temporary_directory.h"

namespace poolbook {
namespace {

// A store that prunes to one hour. As the sink of its own pruning, it can let input in at the worst moment.
class PassingFleet final : public Sink {
 public:
  std::function<void()> before_forgetting;

  PassingFleet() { create("lasting"); }

  void create(const std::string& name) {
    ++generations_[name];
    send(EventType::object_added, "management", cluster_json(name));
    for (const char* node : {"-a", "-b"}) send(EventType::object_added, "team/" + name, node_json(name + node));
    writer_->store({.items = {Cursor{watch_cursor_key("team/" + name, "", "Node", ""), "uid 1"}}});
  }
  void remove(const std::string& name) { send(EventType::object_deleted, "management", cluster_json(name)); }
  void heartbeat(const std::string& name) { send(EventType::object_modified, "team/" + name, node_json(name + "-a")); }
  void lose_watch(const std::string& name, std::string_view reason) {
    const std::string source = "team/" + name;
    send(EventType::coverage_lost, source,
         to_json(Coverage{SourceId::from_text(source), false, Coverage::Via::watch, std::string{reason}}));
  }

  void pass_hours(int hours) {
    now_ += std::chrono::hours{hours};
    heartbeat("lasting");
  }
  void prune() {
    Retention{store_, *this, {.retain = std::chrono::hours{1}}, [] {}}.prune();
  }

  [[nodiscard]] ReadSnapshot read() const { return store_.read(); }

  [[nodiscard]] std::size_t nodes_of(const std::string& name) const {
    return load_base(read(), read().head().seq).scope(cluster_scope({"team", name})).all<Node>().size();
  }

  // Counts the keys by their family and their section. The tree's and the times' depend on the seqs alone.
  [[nodiscard]] std::map<std::string, int> count_keys() const {
    std::map<std::string, int> counts;
    const ReadSnapshot snapshot = read();
    for (const Family family : all_families) {
      for (const auto& [key, value] : snapshot.scan(family, "")) {
        const std::string_view section = family == Family::identities ? "" : key.substr(0, 1);
        if (section != "m" && section != "t") ++counts[fmt::format("{} {}", static_cast<int>(family), section)];
      }
    }
    return counts;
  }

  void expect_rebuild_and_replay_to_agree() {
    const auto encoded_state = [&] {
      std::map<std::string, std::string> scopes;
      const State state = load_base(read(), read().head().seq);
      for (const auto& [name, scope] : state.scopes()) scopes[name] = encode_scope(scope);
      return scopes;
    };
    const auto live = encoded_state();
    writer_.reset();
    rebuild_indexes(store_);
    EXPECT_TRUE(encoded_state() == live);
    EXPECT_TRUE(replay(read(), {}).identical());
    writer_.emplace(store_, WriterOptions{});
  }

  void submit(Submission submission, std::function<void(Outcome)> done) override {
    if (submission.is_withdrawn && before_forgetting) std::exchange(before_forgetting, nullptr)();
    writer_->submit(std::move(submission), std::move(done));
  }
  [[nodiscard]] std::string cursor(const std::string& key) const override { return writer_->cursor(key); }

 private:
  std::string cluster_json(const std::string& name) {
    return fmt::format(R"({{"apiVersion":"cluster.x-k8s.io/v1beta2","kind":"Cluster","metadata":)"
                       R"({{"namespace":"team","name":"{0}","uid":"{0}-{2}","resourceVersion":"{1}"}}}})",
                       name, ++version_, generations_[name]);
  }
  std::string node_json(const std::string& name) {
    return fmt::format(R"({{"apiVersion":"v1","kind":"Node","metadata":{{"name":"{0}","uid":"{0}",)"
                       R"("resourceVersion":"{1}"}},"spec":{{"providerID":"aws:///a/i-{0}"}},)"
                       R"("status":{{"conditions":[{{"type":"Ready","status":"True"}}]}}}})",
                       name, ++version_);
  }
  void send(EventType type, const std::string& source, const std::string& json) {
    const Envelope envelope{.time = now_, .occurred_at = now_, .type = type, .source = source};
    EXPECT_EQ(writer_->store({.items = {*make_input(envelope, json, Arrival::timed)}}).accepted, 1U);
  }

  TemporaryDirectory directory_;
  Store store_{directory_.path(), Store::Mode::create_or_write};
  std::optional<Writer> writer_{std::in_place, store_, WriterOptions{}};
  Timestamp now_ = *parse_time("2026-01-01T00:00:00Z");
  int version_ = 1000;
  std::map<std::string, int> generations_;  // Of each Cluster, for its uid.
};

TEST(DeletedClusters, LeaveNoKeyOncePruned) {
  PassingFleet with;
  PassingFleet without;
  for (const char* name : {"sent", "watched", "last"}) with.create(name);
  for (PassingFleet* fleet : {&with, &without}) fleet->pass_hours(2);
  with.lose_watch("watched", cluster_deleted_reason);
  for (const char* name : {"sent", "watched", "last"}) with.remove(name);
  for (PassingFleet* fleet : {&with, &without}) {
    fleet->pass_hours(2);
    fleet->prune();
  }
  EXPECT_EQ(scope_names(with.read(), ""), scope_names(without.read(), ""));
  EXPECT_EQ(with.count_keys(), without.count_keys());
  with.expect_rebuild_and_replay_to_agree();
}

TEST(DeletedClusters, StayIfTheyMayStillBeAlive) {
  PassingFleet fleet;
  for (const char* name : {"moved", "unreachable", "recent", "again"}) fleet.create(name);
  fleet.lose_watch("unreachable", "connection refused");
  for (const char* name : {"moved", "unreachable", "again"}) fleet.remove(name);
  fleet.pass_hours(2);
  fleet.heartbeat("moved");
  fleet.remove("recent");
  fleet.create("again");
  fleet.prune();
  ASSERT_NE(fleet.read().floor().seq, Sequence{});
  for (const char* name : {"moved", "unreachable", "recent", "again"}) EXPECT_EQ(fleet.nodes_of(name), 2U) << name;
  fleet.expect_rebuild_and_replay_to_agree();

  fleet.pass_hours(2);
  fleet.prune();
  EXPECT_EQ(scope_names(fleet.read(), cluster_scope_prefix),
            (std::vector<std::string>{"cluster team/again", "cluster team/lasting", "cluster team/unreachable"}));
}

TEST(DeletedClusters, OneThatComesBackDuringThePruningIsKept) {
  for (const auto come_back : {&PassingFleet::create, &PassingFleet::heartbeat}) {
    PassingFleet fleet;
    for (const char* name : {"back", "gone"}) {
      fleet.create(name);
      fleet.remove(name);
    }
    fleet.pass_hours(2);
    fleet.before_forgetting = [&] { (fleet.*come_back)("back"); };
    fleet.prune();
    EXPECT_EQ(fleet.read().floor().seq, Sequence{});
    EXPECT_EQ(fleet.nodes_of("gone"), 2U);
    fleet.prune();
    EXPECT_EQ(fleet.nodes_of("gone"), 0U);
    EXPECT_EQ(fleet.nodes_of("back"), 2U);
    EXPECT_NE(fleet.cursor(watch_cursor_key("team/back", "", "Node", "")), "");
    fleet.expect_rebuild_and_replay_to_agree();
  }
}

}  // namespace
}  // namespace poolbook
