#include "projections/evidence.h"

#include <algorithm>
#include <cctype>

#include "model/group_claims.h"
#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

// As the API server's paths have it.
std::string resource_name_of(std::string kind) {
  for (char& c : kind) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return kind + 's';
}

// `ns` is empty for every namespace.
std::vector<Unit> pools_where(const State& state, const std::string& ns, const auto& is_concerned) {
  std::vector<Unit> units;
  for (const auto& [scope_name, cluster] : state.scopes_starting(cluster_scope({.ns = ns}))) {
    for (const auto& [name, pool] : cluster.template all<Pool>()) {
      if (is_concerned(pool, cluster)) units.push_back({scope_name, Unit::Kind::pool, name});
    }
  }
  return units;
}

bool names_member(const CloudEvent& event, const Member& member) {
  return !event.instances.empty() && std::ranges::count(event.instances, instance_key(member.provider_id)) != 0;
}

struct Listing {
  const Pool* pool;
  std::string instance;
  Timestamp since;
};

// Anyone can list any instance, so it belongs to the namespace that listed it first.
bool listed_one_first(const Pool& pool, const std::vector<Listing>& listings) {
  return std::ranges::any_of(listings, [&](const Listing& own) {
    return own.pool == &pool && std::ranges::none_of(listings, [&](const Listing& other) {
             return other.pool->meta.ns != pool.meta.ns && other.instance == own.instance && other.since <= own.since;
           });
  });
}

void note_end_of_instances(const Pool& pool, const CloudEvent& event, Turn& turn) {
  for (const auto& [key, known] : entries_under(turn.view.scope.all<Member>(), pool.meta.name)) {
    // Google Cloud gives a new instance the name of the one that it replaces.
    if (!names_member(event, known) || event.occurred_at < known.joined_at) continue;
    Member member = known;
    member.reclaimed = member.reclaimed || event.what == CloudEvent::What::spot_reclaim;
    if (event.what == CloudEvent::What::terminated && event.occurred_at < member.ended_at.value_or(Timestamp::max())) {
      member.ended_at = event.occurred_at;
      member.ended_by = turn.cause();
    }
    turn.remember(key, std::move(member));
  }
}

// Removing the last finalizer of an object that is being deleted removes the object.
bool lost_a_finalizer(const Meta& before, const Meta* after) {
  return after == nullptr ? before.deleting_since && !before.finalizers.empty()
                          : after->finalizers.size() < before.finalizers.size();
}

}  // namespace

std::vector<Unit> pools_concerned(const AuditEntry& entry, const State& state) {
  const AuditTarget& target = entry.target;
  if (!entry.succeeded || entry.dry_run || target.source != management_source || !target.resource.ends_with("pools") ||
      entry.subresource == "status" || (entry.verb != "update" && entry.verb != "patch")) {
    return {};
  }
  std::vector<Unit> units = pools_where(state, target.ns, [&](const Pool& pool, const Scope& /*cluster*/) {
    if (target.resource == "machinepools") return pool.meta.name == target.name;
    return pool.infrastructure_name == target.name && resource_name_of(pool.infrastructure_kind) == target.resource;
  });
  // The write may have been the end of the pool.
  if (units.empty() && target.resource == "machinepools") {
    for (const auto& [name, cluster] : state.scopes_starting(cluster_scope({.ns = target.ns})))
      units.push_back({name, Unit::Kind::pool, target.name});
  }
  return units;
}

std::vector<Unit> pools_concerned(const CloudEvent& event, const State& state) {
  if (event.what == CloudEvent::What::unreadable || (event.what == CloudEvent::What::other && !event.failed)) return {};
  const auto names_group = [&](const Pool& pool) {
    return !event.group.empty() && pool.infrastructure_name == event.group;
  };
  std::vector<Listing> listings;
  std::vector<Unit> units = pools_where(state, "", [&](const Pool& pool, const Scope& cluster) {
    const std::size_t listed_by_others = listings.size();
    for (const auto& [key, member] : entries_under(cluster.all<Member>(), pool.meta.name)) {
      if (names_member(event, member)) listings.push_back({&pool, instance_key(member.provider_id), member.listed_at});
    }
    if (names_group(pool)) {
      const auto* object = state.scope(infrastructure_scope(pool.meta.ns)).find<InfraPool>(infrastructure_key(pool));
      const std::string there = object != nullptr ? object->group_source : "";
      return (there.empty() || source_includes(there, event.source) || source_includes(event.source, there)) &&
             !is_anothers_event(pool.meta.ns, event, state);
    }
    return listings.size() != listed_by_others;
  });
  std::erase_if(units, [&](const Unit& unit) {
    const Pool& pool = *state.scope(unit.scope).find<Pool>(unit.name);
    return !names_group(pool) && !listed_one_first(pool, listings);
  });
  return units;
}

std::vector<Unit> pools_concerned(const InfraPool& object, const State& state) {
  return pools_where(state, object.meta.ns, [&](const Pool& pool, const Scope& /*cluster*/) {
    return pool.infrastructure_name == object.meta.name && pool.infrastructure_kind == object.kind;
  });
}

std::vector<Unit> pools_concerned(const CloudGroup& group, const State& state) {
  return pools_where(state, "", [&](const Pool& pool, const Scope& /*cluster*/) {
    return pool.infrastructure_name == group.meta.name;
  });
}

void note_evidence(const std::string& pool, const AuditEntry& entry, Turn& turn) {
  note_guarded_write(pool, entry, turn);
  const auto* facts = turn.view.scope.find<Pool>(pool);
  if (facts != nullptr && entry.target.resource == "machinepools") note_write_of_replicas(*facts, entry, turn);
}

void note_evidence(const std::string& pool, const CloudEvent& event, Turn& turn) {
  using enum CloudEvent::What;
  const Pool& facts = *turn.view.scope.find<Pool>(pool);
  if (event.failed) return note_cloud_error(facts, event, turn);
  if (event.what == terminated || event.what == spot_reclaim) note_end_of_instances(facts, event, turn);
  if (event.what == refresh_started || event.what == template_version_created) note_refresh(facts, event, turn);
  if (event.what == resized || (event.what == group_updated && event.desired_size)) {
    note_resize(facts, event, turn);
    note_guarded_resize(facts, event, turn);
  }
}

void note_edits(const Pool& before, const Pool* after, Turn& turn) {
  const auto note_if = [&](bool changed, std::string_view what) {
    if (changed) note_guarded_change(before.meta.name, "machinepools/" + before.meta.name, what, turn);
  };
  note_if(lost_a_finalizer(before.meta, after != nullptr ? &after->meta : nullptr), "the finalizers");
  if (after == nullptr) return;
  note_if(before.replicas != after->replicas, "the replicas");
  note_if(before.version != after->version, "the version");
  note_if(
      before.bootstrap_config != after->bootstrap_config || infrastructure_key(before) != infrastructure_key(*after),
      "the template");
}

void note_edits(const std::string& pool, const InfraPool& before, const InfraPool* after, Turn& turn) {
  const std::string object = resource_name_of(before.kind) + '/' + before.meta.name;
  // The digest also changes when the same secret is redacted in another way.
  if (after != nullptr && before.spec_digest != after->spec_digest &&
      (!before.generation || before.generation != after->generation))
    note_guarded_change(pool, object, "the infrastructure spec", turn);
  if (lost_a_finalizer(before.meta, after != nullptr ? &after->meta : nullptr))
    note_guarded_change(pool, object, "the infrastructure finalizers", turn);
}

}  // namespace poolbook
