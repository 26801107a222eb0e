#include "audit/exports/change_register.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "audit/exports/csv.h"
#include "audit/exports/intent.h"
#include "codec/json.h"
#include "projections/view.h"
#include "store/index/merged_scan.h"
#include "store/index/state_index.h"
#include "store/keys.h"

namespace poolbook {
namespace {

// How far ahead of its change a reference may be set, as by `kubectl annotate` before `kubectl scale`.
constexpr std::chrono::hours longest_reference_lead{1};
constexpr std::size_t max_versions_since_reference = 256;

std::vector<std::string> names_of(const Actor& actor) {
  return actor.is_known() ? std::vector{actor.name} : actor.candidates;
}

std::string_view source_of_knowledge(const Actor& actor) {
  if (names_of(actor).empty()) return "unknown";
  return actor.via == Actor::Via::audit ? "audit" : actor.via == Actor::Via::cloud ? "cloud" : "fieldManager";
}

std::string how_known(const Actor& actor, const Envelope& envelope) {
  std::string how{source_of_knowledge(actor)};
  if (!actor.candidates.empty()) how += ", ambiguous";
  if (!actor.impersonated.empty()) how += ", acting as " + actor.impersonated;
  if (!actor.relayed_by.empty()) how += ", relayed by " + actor.relayed_by;
  if (envelope.found_after) how += ", in a gap from " + format_time(*envelope.found_after);
  if (envelope.erased) how += fmt::format("; altered by the erasure at event {}", envelope.erased->by.value);
  return how;
}

std::string whether_allowed(const Actor& actor, const Settings& settings) {
  if (settings.text(allowed_actors).empty()) return "";
  const std::vector<std::string> names = names_of(actor);
  const auto listed =
      std::ranges::count_if(names, [&](const std::string& name) { return settings.lists(allowed_actors, name); });
  if (names.empty() || (listed != 0 && listed != std::ssize(names))) return "unknown";
  // A client chooses its own field manager.
  return fmt::format("{}{}", listed != 0 ? "yes" : "no", actor.via == Actor::Via::field_manager ? " (unverified)" : "");
}

std::string_view annotation_of(const Intent& intent, std::string_view key) {
  const auto found = intent.annotations.find(key);
  return found == intent.annotations.end() ? std::string_view{} : found->second;
}

class Registrar {
 public:
  Registrar(const ReadSnapshot& snapshot, const EventFilter& filter, Dependencies* dependencies)
      : snapshot_(snapshot), filter_(filter), log_(snapshot), attribution_(snapshot, dependencies) {}

  // Versions must come in the order of the log.
  std::vector<RegisterRow> rows_of(const VersionEntry& version) {
    const Intent intent = read_intent(log_.event(version.seq));
    if (!filter_.pool.empty() && pool_of(intent, version) != filter_.pool) return {};
    const std::optional<Intent> before = live_version_before(intent);
    if (intent.is_gone()) {
      last_seen_.erase(intent.id);
    } else {
      last_seen_.insert_or_assign(intent.id, intent);
    }
    const std::vector<IntentChange> changes = changes_between(before ? &*before : nullptr, intent);
    if (changes.empty() || (!filter_.types.empty() && !filter_.types.contains(intent.envelope.type))) return {};
    const PoolId pool = pool_of(intent, version);
    if (pool.empty()) return {};

    State state;
    load_scope(snapshot_, std::string{fleet_scope}, version.seq, state, only_tables<SettingsRecord>());
    const Settings settings = settings_of(state);
    const std::string reference = reference_of(intent, before, settings.reference_annotation());
    std::vector<RegisterRow> rows;
    for (const IntentChange& change : changes) {
      const Actor actor = actor_of(change, intent, pool);
      const bool is_old = change.kind == IntentChange::Kind::first_seen || change.kind == IntentChange::Kind::replaced;
      rows.push_back({.time = intent.envelope.time,
                      .cluster = version.cluster,
                      .pool = pool,
                      .change = intent.role == Governed::pool ? change.name : intent.id.kind + ' ' + change.name,
                      .before = change.before,
                      .after = change.after,
                      .actor = fmt::format("{}", fmt::join(names_of(actor), " or ")),
                      .how_known = how_known(actor, intent.envelope),
                      .allowed = whether_allowed(actor, settings),
                      .reference = is_old ? "" : reference,
                      .seq = version.seq});
    }
    return rows;
  }

 private:
  std::optional<Intent> version_before(const Intent& intent) {
    const std::optional<Sequence> seq = attribution_.version_until(intent.id, {intent.envelope.seq.value - 1});
    if (!seq) return std::nullopt;
    if (const auto seen = last_seen_.find(intent.id); seen != last_seen_.end() && seen->second.envelope.seq == *seq)
      return seen->second;
    return read_intent(log_.event(*seq));
  }

  // The object that had this name just before, if any did.
  std::optional<Intent> live_version_before(const Intent& intent) {
    std::optional<Intent> before = version_before(intent);
    if (!before || !before->is_gone()) return before;
    // The end of an earlier life may have been told late.
    std::optional<Intent> standing = version_before(*before);
    return standing && !standing->is_gone() && !standing->is_same_life(*before) ? standing : std::nullopt;
  }

  // Empty for an infrastructure pool that is behind no pool, or that is going with its pool.
  PoolId pool_of(const Intent& intent, const VersionEntry& version) {
    const ObjectId& id = intent.id;
    if (intent.role != Governed::infrastructure) return {id.ns, id.name};
    if (version.cluster.empty()) return {};
    State state;
    const std::string scope = cluster_scope(version.cluster);
    load_scope(snapshot_, scope, version.seq, state, only_tables<Pool>());
    for (const auto& [name, pool] : state.scope(scope).all<Pool>()) {
      if (pool.infrastructure_kind != id.kind || pool.infrastructure_name != id.name) continue;
      const bool goes_with_it = pool.meta.deleting_since && (intent.is_deleting || intent.is_gone());
      return goes_with_it ? PoolId{} : PoolId{id.ns, name};
    }
    return {};
  }

  // An annotation stays on its object, but it vouches only for the first change since it was set.
  std::string reference_of(const Intent& intent, std::optional<Intent> earlier, std::string_view key) {
    std::string reference{annotation_of(intent, key)};
    if (reference.empty() || !earlier || !earlier->is_same_life(intent)) return reference;
    for (std::size_t weighed = 0; weighed < max_versions_since_reference; ++weighed) {
      if (annotation_of(*earlier, key) != reference) return reference;
      if (earlier->envelope.time + longest_reference_lead < intent.envelope.time) break;
      std::optional<Intent> before = live_version_before(*earlier);
      if (!before || !changes_between(&*before, *earlier).empty()) break;
      earlier = std::move(before);
    }
    return "stale: " + reference;
  }

  // Asks as history does, wherever it has an item for the change.
  Actor actor_of(const IntentChange& change, const Intent& intent, const PoolId& pool) {
    HistoryItem item{.seq = intent.envelope.seq,
                     .time = intent.envelope.time,
                     .subject = {.kind = intent.id.kind},
                     .found_after = intent.envelope.found_after,
                     .pool = pool};
    switch (change.kind) {
      case IntentChange::Kind::created:
      case IntentChange::Kind::first_seen: item.type = HistoryType::pool_created; break;
      case IntentChange::Kind::replaced: item.type = HistoryType::pool_deleted; break;
      case IntentChange::Kind::deleted:
        item.type = intent.is_gone() ? HistoryType::pool_deleted : HistoryType::pool_deleting;
        break;
      case IntentChange::Kind::field:
        if (intent.role != Governed::pool || change.field != "/spec/replicas" || change.after.empty())
          return attribution_.actor_of(item.seq, std::array<std::string_view, 1>{change.field});
        item.type = HistoryType::replicas_changed;
        item.new_value = {.number = JsonDocument{intent.fields.at(change.field)}.root().integer()};
    }
    return attribution_.direct_actor_of(item);
  }

  const ReadSnapshot& snapshot_;
  const EventFilter& filter_;
  LogReader log_;
  Attribution attribution_;
  std::map<ObjectId, Intent> last_seen_;  // Of the live objects. It saves unpacking each version twice.
};

std::string register_lines(std::span<const RegisterRow> rows) {
  std::string lines;
  for (const RegisterRow& row : rows) {
    lines += csv_line({format_time(row.time), row.cluster.text(), row.pool.text(), row.change, row.before, row.after,
                       row.actor, row.how_known, row.allowed, row.reference, std::to_string(row.seq.value)});
  }
  return lines;
}

void add_objects_of_kind(const ReadSnapshot& snapshot, const Key& kind, Governed role, const EventFilter& filter,
                         std::vector<std::string>& prefixes) {
  const bool is_of_pools = role == Governed::pool || role == Governed::infrastructure;
  if (role == Governed::nothing || (!filter.pool.empty() && !is_of_pools)) return;
  for (const std::string& ns : names_under(snapshot, kind)) {
    const auto may_hold = [&](const auto& wanted) { return wanted.empty() || wanted.ns == ns; };
    if (!filter.visible.includes(ns) || !may_hold(filter.pool) || !may_hold(filter.cluster)) continue;
    for (const std::string& name : names_under(snapshot, Key{kind}.name(ns))) {
      if (role == Governed::pool && !filter.pool.empty() && filter.pool.name != name) continue;
      prefixes.push_back(Key{kind}.name(ns).name(name).string());
    }
  }
}

}  // namespace

void for_each_governed_version(const ReadSnapshot& snapshot, const EventFilter& filter,
                               const std::function<bool(const VersionEntry&)>& visit) {
  const auto [after, last] = stretch_of(snapshot, filter);
  if (after >= last) return;

  const Key source = Key{}.raw(versions_prefix(management_source));
  std::vector<std::string> prefixes;
  for (const auto& [group, kind] : recorded_kinds(snapshot, management_source, {}))
    add_objects_of_kind(snapshot, Key{source}.name(group).name(kind), governed_as(group, kind), filter, prefixes);
  for (MergedScan scan{snapshot, prefixes, Key{}.add(after.next()), Key{}.add(last.next()), {}}; !scan.at_end();
       scan.advance()) {
    const VersionEntry version{sequence_in(scan.key()), ClusterId::from_text(scan.value())};
    if ((filter.cluster.empty() || filter.cluster == version.cluster) && !visit(version)) return;
  }
}

void for_each_register_row(const ReadSnapshot& snapshot, const EventFilter& filter, const TakeRows& take,
                           Dependencies* dependencies) {
  Registrar registrar{snapshot, filter, dependencies};
  for_each_governed_version(snapshot, filter, [&](const VersionEntry& version) {
    const std::vector<RegisterRow> rows = registrar.rows_of(version);
    return rows.empty() || take(rows);
  });
}

std::string register_heading() {
  return csv_line(
      {"time", "cluster", "pool", "change", "before", "after", "actor", "how known", "allowed", "reference", "seq"});
}

void write_register(const ReadSnapshot& snapshot, const EventFilter& filter, const TextSink& sink,
                    Dependencies* dependencies) {
  sink(register_heading());
  const auto send = [&](std::span<const RegisterRow> rows) {
    sink(register_lines(rows));
    return true;
  };
  for_each_register_row(snapshot, filter, send, dependencies);
}

void register_records(const ReadSnapshot& snapshot, const EventFilter& filter, const TakeRecord& take) {
  for_each_register_row(snapshot, filter, [&](std::span<const RegisterRow> rows) {
    return take(rows.front().seq, register_lines(rows));
  });
}

}  // namespace poolbook
