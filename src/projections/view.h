#pragma once

#include <string>
#include <string_view>

#include "model/state.h"
#include "projections/settings.h"

namespace poolbook {

// One cluster at one time: all that a rule may look at.
struct ClusterView {
  // Keeps references to `fleet` and `in_force`.
  ClusterView(const State& fleet, ClusterId cluster, const Settings& in_force, Timestamp time);

  const State& state;
  const Scope& scope;
  const Settings& settings;
  ClusterId name;
  Timestamp now;
  bool management_covered;
  bool nodes_covered;

  [[nodiscard]] bool covered() const { return management_covered && nodes_covered; }
  // Whether the controllers leave this object alone, by its own annotation or with its whole cluster.
  [[nodiscard]] bool is_paused(const Meta& meta) const;
  [[nodiscard]] Subject subject(std::string_view kind, const Meta& meta) const;
  // Returns the identity of the cluster's pool of this name. It is empty for an empty name.
  [[nodiscard]] PoolId pool_id(const std::string& pool) const;
  // The object that `subject` names, or null if it is gone or was made again.
  template <class T>
  [[nodiscard]] const T* find(const Subject& subject) const {
    const T* found = scope.find<T>(subject.name);
    return found != nullptr && found->meta.uid == subject.uid ? found : nullptr;
  }
};

// The settings that the state holds.
[[nodiscard]] Settings settings_of(const State& state);

}  // namespace poolbook
