#include "recorder/retention.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "codec/inputs.h"
#include "codec/json.h"
#include "codec/json_writer.h"
#include "model/system.h"
#include "projections/forgetting.h"
#include "query/moment.h"
#include "query/search.h"
#include "recorder/deleted_clusters.h"
#include "recorder/indexer.h"
#include "recorder/writer.h"
#include "store/bulk_writer.h"
#include "store/files.h"
#include "store/index/index.h"
#include "store/index/state_index.h"
#include "store/keys.h"
#include "store/log/cache.h"
#include "store/log/erasure_state.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

constexpr std::size_t max_hold_name_bytes = 128;
constexpr std::size_t max_hold_reason_bytes = 4096;
constexpr std::chrono::seconds between_checks{1};
constexpr std::chrono::seconds after_failed_check{10};
constexpr std::chrono::days longest_slack{1};

Cursor cursor_of(const std::map<std::string, Hold>& holds) {
  return {holds_cursor, to_json(std::views::values(holds))};
}

}  // namespace

void write_json(JsonWriter& json, const Hold& hold) {
  json.object([&] {
    json.member("name", hold.name).member("reason", hold.reason);
    json.member("placedBy", hold.placed_by).member("placedAt", hold.placed_at);
  });
}

void write_members(JsonWriter& json, const RetentionPolicy& policy) {
  json.member_or_null("retain", policy.retain ? format_duration(*policy.retain) : "")
      .member("maxSize", policy.max_size);
}

std::map<std::string, Hold> read_holds(const ReadSnapshot& snapshot) {
  std::map<std::string, Hold> holds;
  const std::string stored = snapshot.cursor(holds_cursor);
  const JsonDocument list{stored.empty() ? "[]" : stored};
  for (const Json hold : list.root().items()) {
    holds[hold["name"].string()] = {hold["name"].string(), hold["reason"].string(), hold["placedBy"].string(),
                                    *hold["placedAt"].time()};
  }
  return holds;
}

Retention::~Retention() {
  if (thread_.request_stop()) store_.database().stop_compacting();
}

void Retention::keep_pruning() {
  thread_ = std::jthread{[this](const std::stop_token& stop) {
    Duration slack{};
    do {
      try {
        prune(stop, slack);
        slack = std::min<Duration>(policy_.retain.value_or(Duration{}) / 20, longest_slack);
      } catch (const std::exception& failure) {
        spdlog::error("cannot prune: {}", failure.what());
        if (!pause(after_failed_check, stop)) return;
      }
    } while (pause(between_checks, stop));
  }};
}

void Retention::prune(const std::stop_token& stop, Duration slack) {
  const std::unique_lock maintenance{store_.maintenance(), std::try_to_lock};
  if (!maintenance || store_.is_being_rebuilt() || store_.read().rebuild()) return;
  const bool is_aged = policy_.retain && floor_by_age(store_.read(), *policy_.retain + slack, wall_time());
  const bool is_over_policy = is_aged || (policy_.max_size && store_.database().size() > *policy_.max_size);
  if (!is_swept() || (is_over_policy && read_holds(store_.read()).empty()))
    store_.database().with_reserve([&] { prune_now(stop, is_aged); });
  if (is_erasure_due(store_.read(), ErasureStep::purged)) purge(stop);
}

// A record that was replaced is still in the write-ahead log or in a table, until that is compacted.
void Retention::purge(const std::stop_token& stop) {
  const Sequence erasure = last_erasure(store_.read(), ErasureStep::applied);
  if (!wait_for_old_snapshots(stop)) return;
  for (const Family family : all_families) store_.database().compact(family);
  if (!stop.stop_requested()) store({erasure_cursor(ErasureStep::purged, erasure)});
}

bool Retention::is_swept() const {
  const Sequence floor = store_.read().floor().seq;
  return floor == Sequence{} || writer_.cursor(swept_cursor_key) == std::to_string(floor.value);
}

void Retention::prune_now(const std::stop_token& stop, bool is_aged) {
  if (!sweep(stop) || !read_holds(store_.read()).empty()) return;
  if (is_aged) {
    const std::optional<Head> last = floor_by_age(store_.read(), *policy_.retain, wall_time());
    if (last && !raise_floor(*last, "retain", stop)) return;
  }
  Database& database = store_.database();
  if (!policy_.max_size || database.size() <= *policy_.max_size) return;
  database.flush();
  while (true) {
    const std::optional<Head> last = floor_to_fit(store_.read(), database.size(), *policy_.max_size);
    if (!last || !raise_floor(*last, "maxSize", stop)) return;
  }
}

bool Retention::raise_floor(Head last, std::string_view cause, const std::stop_token& stop) {
  sign_();  // The next checkpoint could not be held against one from under the floor.
  {
    const ReadSnapshot snapshot = store_.read();
    State state = load_base(snapshot, last.seq);
    // The log loses nothing when its cache is pruned, so no cluster is forgotten and no event says so.
    const bool is_cache = cache_position(snapshot).has_value();
    const std::vector<ClusterId> forgotten =
        is_cache ? std::vector<ClusterId>{} : clusters_to_forget(snapshot, state, last.seq);
    BulkWriter writer{store_};
    for (const ClusterId& cluster : forgotten) {
      for (const std::string& scope : scopes_of(cluster, state)) {
        state.adopt(scope, Scope{});
        erase_scope_copies(snapshot, scope, last.seq, writer.next());
      }
    }
    const Base base = base_for_pruning(snapshot, last, read_base(snapshot), state);
    writer.next().erase_range(Family::meta, base_key(last.seq), base_key(last.seq.next()));  // An earlier try's.
    put_base(writer.next(), base);
    for (const auto& index : make_indexes()) index->seed_copies(state, last.seq, writer.next());
    LogReader reader{snapshot};
    for (const auto& [seq, leaf] : base.events) put_base_event(writer.next(), last.seq, reader.event(seq), leaf);
    writer.finish();

    const std::scoped_lock lock{holds_mutex_};
    if (!read_holds(store_.read()).empty()) return false;
    const std::string record = json_object([&](JsonWriter& json) {
      write_members(json.member("firstSeq", snapshot.floor().seq.next()), PrunedTo{last, base.frontier, base.hash()});
      write_members(json.member("cause", cause), policy_);
    });
    std::vector<Item> items;
    if (!is_cache) items.emplace_back(own_input(EventType::retention_pruned, record));
    items.emplace_back(floor_cursor({last}));
    // If one of those clusters has come back, the next try keeps it.
    if (!store_forgetting(std::move(items), forgotten, last.seq)) return false;
  }
  spdlog::info("pruned the log up to event {}, at {}", last.seq.value, format_time(last.clock));
  return sweep(stop);
}

// Until the sweep is done the store's size includes pruned data, and pruning by that size would remove too much.
bool Retention::sweep(const std::stop_token& stop) {
  if (is_swept()) return true;
  const Sequence floor = store_.read().floor().seq;
  Database& database = store_.database();
  // RocksDB gets to the indexes in its own time, which is much cheaper, unless most of them goes.
  const std::uint64_t swept = std::stoull("0" + store_.read().cursor(swept_cursor_key));
  const bool compacts_indexes = policy_.max_size || database.is_short_of_room() ||
                                floor.value - swept > store_.read().head().seq.value - floor.value;
  sign_();  // Until a checkpoint covers the pruning, it cannot be told from a removal.
  // Erasing the events takes next to no room, and frees some for the rest of the sweep.
  const Key first_kept = Key{}.add(floor.next());
  store_.write([&](Batch& batch) { batch.erase_range(Family::log, "", first_kept); });
  if (!wait_for_old_snapshots(stop)) return false;
  database.compact(Family::log, first_kept);

  Batch of_base = store_.batch();
  index_base(store_.read(), read_base(store_.read()), load_base(store_.read(), floor), of_base);
  std::set<std::string, std::less<>> kept;
  of_base.for_each_put([&](Family /*family*/, std::string_view key, std::string_view /*value*/) { kept.emplace(key); });
  if (!sweep_under_floor(store_, kept, stop) || !wait_for_old_snapshots(stop)) return false;
  for (const Family family : all_families) {
    if (family == Family::meta || (family != Family::log && compacts_indexes)) database.compact(family);
  }
  if (stop.stop_requested()) return false;
  store({Cursor{swept_cursor_key, std::to_string(floor.value)}});
  return true;
}

// The space of what was erased cannot be given back while a snapshot still shows it.
bool Retention::wait_for_old_snapshots(const std::stop_token& stop) {
  Database& database = store_.database();
  const std::uint64_t erased = database.mark();
  // The writer takes a new snapshot only as it commits.
  store({Cursor{swept_cursor_key, store_.read().cursor(swept_cursor_key)}});
  while (database.has_snapshot_before(erased)) {
    if (!pause(std::chrono::milliseconds{100}, stop)) return false;
  }
  return true;
}

void Retention::forget_deleted_clusters(Sequence last) {
  const ReadSnapshot snapshot = store_.read();
  last = std::max(last, snapshot.floor().seq);
  if (last <= forgotten_until_ || store_.is_being_rebuilt() || snapshot.rebuild() || !read_holds(snapshot).empty())
    return;
  const std::vector<ClusterId> clusters = clusters_to_forget(snapshot, load_base(snapshot, last), last);
  if (!clusters.empty()) {
    std::vector<Item> events;
    events.reserve(clusters.size());
    for (const ClusterId& cluster : clusters) events.emplace_back(forgetting_event(cluster, snapshot.head().clock));
    const std::scoped_lock lock{holds_mutex_};
    if (!read_holds(store_.read()).empty() || !store_forgetting(std::move(events), clusters, last)) return;
  }
  forgotten_until_ = last;
}

bool Retention::store_forgetting(std::vector<Item> items, const std::vector<ClusterId>& clusters, Sequence last) {
  if (clusters.empty()) {
    store(std::move(items));
    return true;
  }
  std::ranges::move(cursors_for_forgetting(store_.read(), clusters), std::back_inserter(items));
  bool has_come_back = false;
  const auto is_withdrawn = [&] {
    const ReadSnapshot now = store_.read();
    has_come_back =
        !std::ranges::all_of(clusters, [&](const ClusterId& cluster) { return is_silent_after(now, cluster, last); });
    return has_come_back;
  };
  try {
    store_.database().with_reserve([&] {
      writer_.store(
          {.items = std::move(items), .is_withdrawn = is_withdrawn, .may_use_reserve = true, .forgets_clusters = true});
    });
  } catch (const StoreError&) {
    if (!has_come_back) throw;
    return false;
  }
  spdlog::info("forgot {} deleted cluster{}", clusters.size(), clusters.size() == 1 ? "" : "s");
  return true;
}

void Retention::place(const Hold& hold) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  if (hold.name.empty() || hold.name.size() > max_hold_name_bytes || hold.name.starts_with('.') ||
      !std::ranges::all_of(hold.name, is_plain)) {
    throw InputError(fmt::format("a hold's name is 1 to {} letters, digits, '-', '_' and '.', and starts with no dot",
                                 max_hold_name_bytes));
  }
  if (hold.reason.size() > max_hold_reason_bytes) {
    throw LimitError(fmt::format("a hold's reason is at most {} bytes", max_hold_reason_bytes));
  }
  const std::scoped_lock lock{holds_mutex_};
  std::map<std::string, Hold> holds = read_holds(store_.read());
  if (!holds.emplace(hold.name, hold).second) throw InputError(fmt::format("there is a hold '{}' already", hold.name));
  store({own_input(EventType::retention_held, to_json(hold)), cursor_of(holds)});
}

void Retention::release(const std::string& name, const std::string& by) {
  const std::scoped_lock lock{holds_mutex_};
  std::map<std::string, Hold> holds = read_holds(store_.read());
  if (holds.erase(name) == 0) {
    // The start of a name releases nothing: asking twice for `case-1` must not lift `case-12`.
    std::vector<std::string> longer;
    for (const auto& [other, hold] : holds) {
      if (other.starts_with(name)) longer.push_back(other);
    }
    throw UnknownNameError(fmt::format("there is no hold '{}'", name), std::move(longer));
  }
  const std::string record = json_object([&](JsonWriter& json) { json.member("name", name).member("releasedBy", by); });
  store({own_input(EventType::retention_released, record), cursor_of(holds)});
}

void Retention::unless_held(const std::function<void()>& erase) {
  const std::scoped_lock lock{holds_mutex_};
  if (const std::map<std::string, Hold> holds = read_holds(store_.read()); !holds.empty())
    throw InputError(fmt::format("nothing is erased while the legal hold '{}' stands", holds.begin()->first));
  erase();
}

// Changes of holds use the reserve too, since a full disk under a hold could otherwise never be pruned.
void Retention::store(std::vector<Item> items) {
  store_.database().with_reserve([&] { writer_.store({.items = std::move(items), .may_use_reserve = true}); });
}

void accept_loss(Store& store) {
  const Sequence last = store.read().head().seq;
  if (last >= store.acknowledged()) return;
  if (cache_position(store.read()))
    throw StoreError("this store is only a cache of a bucket: empty its directory instead");
  write_durably(store.directory() / copy_marker_file, "The end of this log was lost.\n");
  const std::string record = json_object(
      [&](JsonWriter& json) { json.member("firstSeq", last.next()).member("lastSeq", store.acknowledged()); });
  Writer{store, {}}.store({.items = {own_input(EventType::retention_lost, record)}});
}

}  // namespace poolbook
