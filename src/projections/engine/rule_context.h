#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "projections/engine/dependencies.h"
#include "projections/engine/engine.h"
#include "projections/view.h"

namespace poolbook {

// What made the rules run.
struct Trigger {
  Timestamp time;
  std::optional<Sequence> version;  // The version or the evidence that came. Unset for a timeout, coverage or settings.
  std::optional<Timestamp> found_after;
  std::string resource_version;
};

// What has changed in one cluster since its Member rows were last brought up to date. See kinds/membership.h.
struct Unsettled {
  NameSet nodes;
  NameSet machines;
  std::set<PoolKey> lists;  // The MachinePools whose provider IDs have changed.
  std::set<PoolKey> pools;  // The pools whose members must all be judged again.

  [[nodiscard]] bool empty() const { return nodes.empty() && machines.empty() && lists.empty() && pools.empty(); }
};

// All that the parts of the engine share.
struct World {
  State state;
  std::span<const FindingRule* const> finding_rules;
  Settings settings;
  Trigger trigger;
  WorkQueue queue;
  std::map<std::string, Unsettled> unsettled;  // By scope. It is empty between events.
  // A pool whose own object has changed is reconciled first, so it owns what several pools now find due.
  std::optional<ReconcileKey> changed_pool;
  std::vector<KnownItem> history;
  std::size_t work_done = 0;
};

// What rules see of one cluster, and all that they can do there. It keeps a reference to the world.
class RuleContext {
 public:
  RuleContext(World& shared, std::string scope);

  World& world;
  const std::string scope_name;
  const ClusterView view;
  std::vector<Change> proposals;

  // The event to name as the cause of what is noticed now.
  [[nodiscard]] Sequence cause() const;
  [[nodiscard]] Dependents dependents() const { return {scope_name, view.scope, world.queue}; }
  [[nodiscard]] Unsettled& unsettled() { return world.unsettled[scope_name]; }

  // These change the state of this cluster.
  void put(const std::string& key, StateEntry entry) { world.state.put(scope_name, key, std::move(entry)); }
  template <class T>
  void erase(const std::string& key) {
    world.state.erase<T>(scope_name, key);
  }
  // Erases the entries whose keys start with `owner/`.
  template <class T>
  void erase_under(const std::string& owner) {
    while (!entries_under(view.scope.all<T>(), owner).empty())
      erase<T>(entries_under(view.scope.all<T>(), owner).front().first);
  }

  // Fills in the item's seq, its time and whatever else the trigger tells.
  void add_history(HistoryItem item);

  // Calls `work`. If that throws, this drops its proposals and returns the message.
  [[nodiscard]] std::optional<std::string> failure_of(const auto& work) {
    const std::size_t proposed = proposals.size();
    try {
      work();
      return std::nullopt;
    } catch (const std::bad_alloc&) {
      throw;  // That is no fault of the rule, and would not happen again in a replay.
    } catch (const std::exception& failure) {
      proposals.resize(proposed);
      return failure.what();
    }
  }
};

// Calls `work` with a context for the cluster, while an event is being applied. If it throws, the event is applied all
// the same, and the failure is reported for the cluster.
void apply_in_cluster(const std::string& scope, World& world, const auto& work) {
  RuleContext context{world, scope};
  if (const std::optional<std::string> failure = context.failure_of([&] { work(context); }))
    context.dependents().cluster().failures.emplace("apply", *failure);
}

// Throws std::logic_error unless `holds`, in every build. The engine reports that as the failure of the rule.
void check_invariant(bool holds, const char* otherwise);

}  // namespace poolbook
