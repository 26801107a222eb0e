// The index of pools and the journal, fed with changes of a state and held against that state.

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <random>

#include "pool_answers.h"
#include "store/index/index.h"
#include "store/temporary_directory.h"

namespace poolbook {
namespace {

const ClusterId indexed_cluster{"team", "east"};
const std::string indexed_scope = cluster_scope(indexed_cluster);

// A store with only its indexes. Each step is one event, at that many microseconds.
class IndexedState {
 public:
  IndexedState() { restart(); }

  State state;

  [[nodiscard]] ReadSnapshot read() const { return store_.read(); }
  [[nodiscard]] Moment now() const { return {seq_, Timestamp{Duration{seq_.value}}}; }

  void step(const std::function<void()>& change) {
    state.note_changes_at(seq_ = seq_.next());
    change();
    follow_with_members();
    for (const EntryChange& each : state.take_journal()) {
      for (const auto& index : indexes_) index->add_change(each, batch_);
    }
  }

  // Returns the bytes that the commit wrote.
  std::size_t commit() {
    for (const auto& index : indexes_) index->finish_commit(store_.read(), state, seq_, batch_);
    put_head(batch_, {seq_, now().time});
    const std::size_t bytes = batch_.bytes();
    store_.commit(std::exchange(batch_, store_.batch()));
    return bytes;
  }

  void restart() {
    indexes_.clear();
    indexes_.push_back(make_state_index());
    indexes_.push_back(make_pool_index());
    for (const auto& index : indexes_) index->resume(store_.read(), state, seq_);
  }

  void prune(Sequence floor) {
    Batch copies = store_.batch();
    for (const auto& index : indexes_) index->seed_copies(load_base(store_.read(), floor), floor, copies);
    std::set<std::string, std::less<>> kept;
    copies.for_each_put(
        [&](Family /*family*/, std::string_view key, std::string_view /*value*/) { kept.emplace(key); });
    put_cursor(copies, floor_cursor({{floor, Timestamp{Duration{floor.value}}}}));
    store_.commit(copies);
    ASSERT_TRUE(sweep_under_floor(store_, kept, {}));
  }

 private:
  // Does the engine's part. Each listed ID is a member, and each Node with a zone is one of that zone's MachinePool
  // too.
  void follow_with_members() {
    const Scope& scope = state.scope(indexed_scope);
    std::map<std::string, Member> due;
    const auto add = [&](const Pool& pool, const std::string& provider_id, Member::Basis basis) {
      const std::string key = member_key(pool.key(), provider_id);
      const auto* known = scope.find<Member>(key);
      Member member{.pool = pool.key(),
                    .provider_id = provider_id,
                    .listed_at = known != nullptr ? known->listed_at : now().time,
                    .basis = basis};
      if (const Node* node = scope.node_with(provider_id)) {
        member.node = member.last_node = {node->meta.name, node->meta.uid};
        member.version = node->version;
        member.ready = node->ready;
        member.cordoned = node->cordoned;
        member.zone = node->zone;
      }
      if (!provider_id.empty()) due.emplace(key, std::move(member));
    };
    for (const auto& [key, pool] : scope.all<Pool>()) {
      for (const std::string& provider_id : pool.provider_ids) add(pool, provider_id, Member::Basis::list);
      for (const auto& [name, node] : scope.all<Node>()) {
        if (node.zone == key) add(pool, node.provider_id, Member::Basis::node);
      }
    }
    for (const auto& [key, member] : Table<Member>{scope.all<Member>()}) {
      if (!due.contains(key)) state.erase<Member>(indexed_scope, key);
    }
    for (const auto& [key, member] : due) state.put(indexed_scope, key, member);
  }

  TemporaryDirectory directory_;
  Store store_{directory_.path(), Store::Mode::create_or_write};
  Batch batch_ = store_.batch();
  Indexes indexes_;
  Sequence seq_;
};

std::string instance_id(std::size_t number) { return fmt::format("aws:///us-east-1a/i-{:017x}", number); }

Node node_numbered(std::size_t number) {
  return {.meta = {.name = fmt::format("n{}", number), .uid = fmt::format("uid-{}", number)},
          .provider_id = instance_id(number),
          .version = "v1.33.4",
          .ready = true};
}

Pool pool_numbered(const std::string& name, std::size_t first, std::size_t size) {
  Pool pool{.meta = {.ns = indexed_cluster.ns, .name = name}, .cluster = indexed_cluster.name};
  for (std::size_t number = first; number < first + size; ++number) {
    pool.provider_ids.push_back(instance_id(number));
    pool.reported.node_refs.push_back({fmt::format("n{}", number), fmt::format("uid-{}", number)});
  }
  return pool;
}

// Two pools that share IDs, with lists that repeat, lose and reorder them, and Nodes that share and change theirs.
void change_at_random(State& state, Timestamp now, std::mt19937& random) {
  constexpr std::size_t ids = 220;
  const auto below = [&](std::size_t bound) { return random() % bound; };
  const auto any_id = [&] { return below(30) == 0 ? "" : instance_id(below(ids)); };
  const auto edit = [&](auto& list, auto item) {
    const auto place = list.begin() + static_cast<std::ptrdiff_t>(below(list.size() + 1));
    const std::size_t how = below(8);
    if (how < 4) list.insert(place, std::move(item));
    if (how == 4) std::rotate(list.begin(), place, list.end());
    if (how > 4) list.erase(place, place + std::min<std::ptrdiff_t>(list.end() - place, how == 5 ? 40 : 1));
  };
  const std::string name = below(2) == 0 ? "a" : "b";
  const std::size_t what = below(20);
  if (what < 5) {
    const auto* known = state.scope(indexed_scope).find<Pool>(name);
    Pool pool = known != nullptr ? *known : pool_numbered(name, below(40), 100 + below(80));
    edit(pool.provider_ids, any_id());
    edit(pool.reported.node_refs, NodeRef{below(9) == 0 ? "" : fmt::format("n{}", below(ids)), ""});
    state.put(indexed_scope, name, std::move(pool));
  } else if (what < 13) {
    Node node = node_numbered(below(ids / 2));
    if (below(2) == 0) node.provider_id = any_id();
    node.meta.created_at += Duration{below(3)};
    node.version = below(3) == 0 ? "" : fmt::format("v1.{}.0", below(2));
    node.ready = below(2) == 0;
    node.cordoned = below(2) == 0;
    state.put(indexed_scope, node.meta.name, node);
  } else if (what < 15) {
    state.erase<Node>(indexed_scope, node_numbered(below(ids / 2)).meta.name);
  } else if (what < 18) {
    for (std::size_t left = 8; left > 0; --left) {
      Node unlisted = node_numbered(ids + below(ids));
      unlisted.zone = name;
      state.put(indexed_scope, unlisted.meta.name, unlisted);
      state.erase<Node>(indexed_scope, node_numbered(ids + below(ids)).meta.name);
    }
  } else if (what == 18) {
    state.put(indexed_scope, indexed_cluster.text(),
              Coverage{.source = indexed_cluster, .covered = below(2) == 0, .since = now, .ever_covered = true});
  } else if (below(4) == 0) {
    state.erase<Pool>(indexed_scope, name);
  }
}

TEST(PoolIndex, AgreesWithTheStateAtEveryEventThroughRestartsAndPruning) {
  for (const unsigned seed : {1U, 2U}) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    std::mt19937 random{seed};
    IndexedState indexed;
    const Settings settings;
    std::map<Sequence, std::vector<std::string>> expected;
    for (int event = 0; event < 120; ++event) {
      indexed.step([&] {
        for (std::size_t left = 1 + random() % 5; left > 0; --left)
          change_at_random(indexed.state, indexed.now().time, random);
      });
      const ClusterView view{indexed.state, indexed_cluster, settings, indexed.now().time};
      expected[indexed.now().seq] = {answer_from_state({machine_pool_kind, "a"}, view),
                                     answer_from_state({machine_pool_kind, "b"}, view), encode_scope(view.scope)};
      if (random() % 4 != 0) continue;
      indexed.commit();
      if (random() % 6 == 0) indexed.restart();
    }
    indexed.commit();
    for (const Sequence floor : {Sequence{}, Sequence{80}}) {
      if (floor != Sequence{}) indexed.prune(floor);
      const ReadSnapshot snapshot = indexed.read();
      for (auto at = expected.lower_bound(floor); at != expected.end(); ++at) {
        const auto& [seq, answers] = *at;
        ASSERT_EQ(answer_from_index(snapshot, {seq}, {"team", "a"}, SIZE_MAX), answers[0]) << seq.value;
        ASSERT_EQ(answer_from_index(snapshot, {seq}, {"team", "b"}, 16 + random() % 60), answers[1]) << seq.value;
        ASSERT_TRUE(encode_scope(load_base(snapshot, seq).scope(indexed_scope)) == answers[2]) << seq.value;
      }
    }
  }
}

void add_pool_with_nodes(IndexedState& indexed, std::size_t size) {
  indexed.step([&] {
    for (std::size_t number = 0; number < size; ++number)
      indexed.state.put(indexed_scope, node_numbered(number).meta.name, node_numbered(number));
    indexed.state.put(indexed_scope, "a", pool_numbered("a", 0, size));
  });
  indexed.commit();
}

// The seeks and steps that the counts and a page of 50 take.
std::size_t reads_of_first_page(const IndexedState& indexed) {
  std::size_t reads = 0;
  ReadSnapshot snapshot = indexed.read();
  snapshot.check_reads_with([&] { ++reads; });
  EXPECT_EQ(read_pool(snapshot, indexed.now(), {"team", "a"}, {.limit = 50}).lists.joined.size(), 50U);
  return reads;
}

TEST(PoolIndex, ALargePoolStoresWhatChangedAndIsReadLikeASmallOne) {
  constexpr std::size_t size = 5000;
  constexpr std::size_t changes = 10;
  IndexedState small;
  IndexedState large;
  add_pool_with_nodes(small, 50);
  add_pool_with_nodes(large, size);
  EXPECT_EQ(reads_of_first_page(large), reads_of_first_page(small));

  for (std::size_t change = 0; change < changes; ++change) {
    Node node = node_numbered(change * 400);
    node.ready = false;
    large.step([&] { large.state.put(indexed_scope, node.meta.name, node); });
  }
  EXPECT_LT(large.commit(), changes * 1200);

  for (std::size_t change = 1; change <= changes; ++change)
    large.step([&] { large.state.put(indexed_scope, "a", pool_numbered("a", 0, size + change)); });
  EXPECT_LT(large.commit(), changes * 1200);
}

TEST(PoolIndex, OneMoreIdOfAnInfraPoolOrACloudGroupStoresThatId) {
  IndexedState indexed;
  std::vector<std::string> ids = pool_numbered("a", 0, 1000).provider_ids;
  const auto put_both = [&] {
    indexed.state.put(infrastructure_scope("team"), "AWSMachinePool/a", InfraPool{.provider_ids = ids});
    indexed.state.put(cloud_scope, "a/aws::", CloudGroup{.instances = ids, .in_service = ids});
  };
  indexed.step(put_both);
  indexed.commit();
  indexed.restart();
  constexpr std::size_t changes = 50;
  for (std::size_t change = 0; change < changes; ++change) {
    ids.insert(ids.begin() + 500, instance_id(1000 + change));
    indexed.step(put_both);
  }
  EXPECT_LT(indexed.commit(), changes * 600);
  const State loaded = load_base(indexed.read(), indexed.now().seq);
  for (const auto& [name, scope] : indexed.state.scopes())
    EXPECT_TRUE(encode_scope(loaded.scope(name)) == encode_scope(scope)) << name;
}

TEST(PoolIndex, PastNodesCostAReadNothing) {
  IndexedState indexed;
  add_pool_with_nodes(indexed, 50);
  for (std::size_t gone = 0; gone < 1000; ++gone) {
    indexed.step([&] {
      indexed.state.erase<Node>(indexed_scope, node_numbered(gone).meta.name);
      indexed.state.put(indexed_scope, node_numbered(gone + 50).meta.name, node_numbered(gone + 50));
      indexed.state.put(indexed_scope, "a", pool_numbered("a", gone + 1, 50));
    });
    if (gone % 97 != 0) continue;
    indexed.commit();
    EXPECT_LT(reads_of_first_page(indexed), 50U) << gone;
  }
}

}  // namespace
}  // namespace poolbook
