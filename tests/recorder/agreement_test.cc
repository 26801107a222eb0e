// However a history comes in, the live state, the state at each past moment, a rebuild and a replay all agree.

#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "codec/line.h"
#include "commit.h"
#include "histories.h"
#include "projections/node_refs.h"
#include "projections/providers/provider.h"
#include "query/event_query.h"
#include "query/moment.h"
#include "query/replay.h"
#include "recorder/recorder.h"
#include "store/index/event_index.h"
#include "store/index/history_index.h"
#include "store/index/pool_sheets.h"
#include "store/temporary_directory.h"

namespace poolbook {
namespace {

constexpr std::size_t history_lines = 120;

// Not a container, so that a failure does not try to print it.
struct Observed {
  std::map<std::string, std::string> scopes;
  std::vector<HistoryItem> history;
  std::vector<Action> actions;
  std::vector<Finding> findings;
  std::vector<Operation> operations;
  std::vector<HistoryItem> cluster_history;
  bool operator==(const Observed&) const = default;
};

Observed observe(const State& state) {
  Observed observed;
  for (const auto& [name, scope] : state.scopes()) observed.scopes.emplace(name, encode_scope(scope));
  return observed;
}

Observed observe_past(const ReadSnapshot& reading, Window window = {}) {
  const PageRequest all{.limit = SIZE_MAX};
  return {
      .history = read_history(reading, {Stream::Of::pool, "team/east-web"}, window, all).items,
      .actions = read_derived<Action>(reading, window, all, [](const Action& /*action*/) { return true; }).items,
      .findings = read_derived<Finding>(reading, window, all, [](const Finding& /*finding*/) { return true; }).items,
      .operations =
          read_derived<Operation>(reading, window, all, [](const Operation& /*operation*/) { return true; }).items,
      .cluster_history = read_history(reading, {Stream::Of::cluster, "team/east"}, window, all).items};
}

// A reader may take a cursor from one replica to another.
std::vector<std::string> history_cursors(const ReadSnapshot& reading) {
  std::vector<std::string> cursors;
  for (const Stream& stream : {Stream{Stream::Of::pool, "team/east-web"}, Stream{Stream::Of::cluster, "team/east"}}) {
    for (PageRequest page{.limit = 1}; (page.start = read_history(reading, stream, {}, page).next);)
      cursors.push_back(*page.start);
  }
  return cursors;
}

std::vector<std::string> lines_of(const ReadSnapshot& reading) {
  std::vector<std::string> lines;
  for_each_event(reading, {}, false, [&](Event event) {
    event.envelope.recorded_at = {};
    lines.push_back(line_of(event));
    return true;
  });
  return lines;
}

// Records a line at a time, and returns the live state as it stood at the end of each moment.
std::map<Timestamp, Observed> record_singly(Store& store, const std::vector<TimedLine>& history) {
  Recorder recorder{store, {}};
  std::map<Timestamp, Observed> live;
  for (const TimedLine& line : history) {
    recorder.record({.items = {line.input()}}, {});
    commit(recorder, store);
    live[line.time] = observe(recorder.projector().state());
  }
  return live;
}

std::size_t number_below(std::size_t bound) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, bound));
}

// In batches of any size, with earlier lines sent again, and with restarts, some of which lose an uncommitted batch.
void record_roughly(const std::filesystem::path& directory, const std::vector<TimedLine>& history) {
  for (std::size_t stored = 0; stored < history.size();) {
    Store store{directory, Store::Mode::create_or_write};
    Recorder recorder{store, {}};
    bool is_unconfirmed = false;
    for (std::size_t batches = 1 + number_below(6); batches > 0 && stored < history.size(); --batches) {
      const std::size_t end = std::min(history.size(), stored + 1 + number_below(30));
      Submission batch;
      for (std::size_t line = stored; line < end; ++line) {
        batch.items.emplace_back(history[line].input());
        if (number_below(5) == 0) batch.items.emplace_back(history[number_below(line + 1)].input());
      }
      RC_ASSERT(recorder.record(std::move(batch), {}).accepted == end - stored);
      if (batches == 1 && number_below(3) == 1) break;
      // As the writer does when it is busy: the next batch is recorded before this one is known to be stored.
      if (std::exchange(is_unconfirmed, false)) recorder.confirm();
      if (const std::optional<Batch> sealed = recorder.seal()) store.commit(*sealed);
      is_unconfirmed = number_below(2) == 0;
      if (!is_unconfirmed) recorder.confirm();
      stored = end;
    }
  }
}

void check_past_states(const ReadSnapshot& reading, const std::map<Timestamp, Observed>& live) {
  for (const auto& [time, state] : live) RC_ASSERT(observe(load_base(reading, moment_at(reading, time).seq)) == state);
}

// What a reply says of a pool.
std::string told_of(const std::string& name, const ClusterView& view) {
  const auto* pool = view.scope.find<Pool>(name);
  if (pool == nullptr) return "";
  const PoolNodes nodes = resolve_nodes(*pool, view);
  const Infrastructure infrastructure = assess_infrastructure(*pool, view);
  std::string told = fmt::format("{} {} {} {} {} {} {} {}", pool->meta.uid, pool->replicas.value_or(-1),
                                 pool->reported.node_refs.size(), view.is_paused(pool->meta),
                                 fmt::join(nodes.missing_provider_ids, ","), infrastructure.gate,
                                 static_cast<int>(infrastructure.cloud), fmt::join(infrastructure.drift, ","));
  for (const Node* node : nodes.nodes)
    told += fmt::format(" {} {} {} {} {}", node->meta.uid, node->ready, node->cordoned, node->version, node->zone);
  return told;
}

// Returns how many of the answers came from a sheet.
std::size_t check_sheets(const ReadSnapshot& reading) {
  std::size_t sheets = 0;
  for (Sequence seq{1}; seq <= reading.head().seq; seq = seq.next()) {
    FleetAt brief{reading, moment_after(reading, seq)};
    FleetAt whole{reading, moment_after(reading, seq)};
    const ClusterView view = whole.cluster("team/east");
    if (const auto* pool = view.scope.find<Pool>("east-web")) whole.load_infrastructure(*pool);
    RC_ASSERT(told_of("east-web", brief.around_pool("team/east", "east-web")) == told_of("east-web", view));
    sheets += read_sheet(reading, {"team", "east-web"}, seq).empty() ? 0 : 1;
  }
  return sheets;
}

void check_replays(const ReadSnapshot& reading, const std::vector<TimedLine>& history) {
  const Replay whole = replay(reading, {});
  RC_ASSERT(whole.identical());
  RC_ASSERT(whole.actions.size() == observe_past(reading).actions.size());

  const std::size_t first = number_below(history.size());
  const Window window{history[first].time - std::chrono::seconds{number_below(3)},
                      history[first + number_below(history.size() - first)].time};
  const Replay part = replay(reading, {.window = window});
  RC_ASSERT(part.identical());
  Observed replayed;
  for (const auto& [item, actor] : part.timeline) {
    if (item.pool == "team/east-web") replayed.history.push_back(item);
  }
  RC_ASSERT(replayed == Observed{.history = observe_past(reading, window).history});

  // From its part of the fleet alone, a pool comes to the same.
  if (!version_until(reading, cluster_api_id("MachinePool", {"team", "east-web"}), reading.head().seq)) return;
  const Replay alone = replay(reading, {.pool = "team/east-web", .window = window});
  RC_ASSERT(alone.identical());
  Observed replayed_alone;
  for (const auto& [item, actor] : alone.timeline) replayed_alone.history.push_back(item);
  RC_ASSERT(replayed_alone == replayed);
}

// A deadline opens an action, a commit could end there, and then another deadline and an event of that moment follow.
TEST(Agreement, ARebuildKeepsAllHistoryOfAMomentThatItsCommitsPart) {
  const Timestamp start = *parse_time("2026-01-01T00:00:00Z");
  const auto line = [&](int minute, const char* kind, const char* name, const char* metadata, const char* spec) {
    return TimedLine{start + std::chrono::minutes{minute}, EventType::object_modified, "management",
                     fmt::format(R"({{"apiVersion":"cluster.x-k8s.io/v1beta2","kind":"{}","spec":{{{}}},)"
                                 R"("metadata":{{"namespace":"team","name":"{}"{}}}}})",
                                 kind, spec, name, metadata)};
  };
  const TemporaryDirectory directory;
  Store store{directory.path(), Store::Mode::create_or_write};
  record_singly(
      store,
      {{start, EventType::object_added, "team/a", R"({"apiVersion":"v1","kind":"Node","metadata":{"name":"n"}})"},
       line(0, "MachinePool", "a", "", R"("clusterName":"a","replicas":1,"providerIDList":["aws:///z/i-1"])"),
       line(0, "MachinePool", "east-web", "", R"("clusterName":"east","replicas":0)"),
       line(0, "MachineHealthCheck", "h", R"(,"annotations":{"cluster.x-k8s.io/paused":""})",
            R"("clusterName":"east","selector":{"matchLabels":{"k":"v"}})"),
       line(0, "Machine", "m", R"(,"labels":{"k":"v","cluster.x-k8s.io/pool-name":"east-web"})",
            R"("clusterName":"east")"),
       line(10, "MachinePool", "east-web", "", R"("clusterName":"east","replicas":3)")});
  const Observed written = observe_past(store.read());
  ASSERT_EQ(std::ranges::count(written.history, "MachineUnhealthy", &HistoryItem::type), 1);
  rebuild_indexes(store, 1);
  EXPECT_TRUE(observe_past(store.read()) == written);
}

TEST(Agreement, LiveAndPastStateRebuildAndReplayAgree) {
  setenv("RC_PARAMS", "seed=20260101 max_success=4 noshrink=1", 0);  // Set it yourself for a longer run.
  std::map<std::string, std::size_t> outcomes;
  EXPECT_TRUE(rc::check([&] {
    const std::vector<TimedLine> history =
        random_history(static_cast<std::uint32_t>(number_below(1 << 30)), history_lines);
    const TemporaryDirectory plain_directory;
    const TemporaryDirectory rough_directory;
    Store plain{plain_directory.path(), Store::Mode::create_or_write};
    const std::map<Timestamp, Observed> live = record_singly(plain, history);
    record_roughly(rough_directory.path(), history);

    Store rough{rough_directory.path(), Store::Mode::write};
    for (const bool rebuilt : {false, true}) {
      if (rebuilt) rebuild_indexes(rough, 1 + number_below(20));
      RC_ASSERT(lines_of(rough.read()) == lines_of(plain.read()));
      RC_ASSERT(observe_past(rough.read()) == observe_past(plain.read()));
      RC_ASSERT(history_cursors(rough.read()) == history_cursors(plain.read()));
      outcomes["cursors"] += history_cursors(rough.read()).size();
      check_past_states(rough.read(), live);
      check_replays(rough.read(), history);
      if (!rebuilt) outcomes["from a sheet"] += check_sheets(rough.read());
    }
    for (const Action& action : observe_past(plain.read()).actions)
      ++outcomes[action.type + ' ' + std::string{name_of(action.state)}];
  }));
  EXPECT_GT(outcomes["from a sheet"], 0);
  EXPECT_GT(outcomes["cursors"], 0);
  for (const char* type : {"SetNodeRefs", "PatchNode", "DeleteRetiredNode", "MarkUnhealthy", "RemediateMachine"}) {
    EXPECT_GT(outcomes[std::string{type} + " done"] * outcomes[std::string{type} + " lapsed"], 0)
        << "the histories do not exercise " << type;
  }
}

}  // namespace
}  // namespace poolbook
