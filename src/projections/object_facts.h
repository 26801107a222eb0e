#pragma once

// How the facts of an object's version become an entry of the state.

#include <string>

#include "model/state.h"

namespace poolbook {

// The key of an object's facts in their home.
[[nodiscard]] inline std::string facts_key(const Presence& presence) {
  const ObjectId& id = presence.id;
  if (presence.home == cloud_scope) return id.name + '/' + id.source;
  if (is_canary(id)) return id.kind + '/' + id.ns + '/' + id.name;
  if (cluster_of_scope(presence.home).empty()) return id.kind + '/' + id.name;
  return is_pool_kind(id.kind) ? PoolKey{id.kind, id.name}.text() : id.name;
}

// Fills in what a version does not say from the facts before it, which may be null. An object that does not say since
// when it has been in some state has been so since it was first seen that way.
template <class T>
void complete_facts(T& facts, const T* before, Timestamp now) {
  if (facts.meta.created_at == Timestamp{}) facts.meta.created_at = before != nullptr ? before->meta.created_at : now;
  if constexpr (requires { facts.conditions; }) {
    for (Condition& condition : facts.conditions) {
      if (condition.since) continue;
      const Condition* earlier = before != nullptr ? find_condition(before->conditions, condition.type) : nullptr;
      condition.since = earlier != nullptr && earlier->status == condition.status ? earlier->since : now;
    }
  }
  if (before == nullptr) return;
  if (facts.meta.uid.empty()) facts.meta.uid = before->meta.uid;
  facts.meta.changed_by = before->meta.changed_by;
}

}  // namespace poolbook
