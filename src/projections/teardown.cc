#include "projections/teardown.h"

#include <algorithm>

#include "projections/actions/catalog.h"
#include "projections/actions/ledger.h"

namespace poolbook {
namespace {

// Each has one mark: the pool's uid as `about`, and the infrastructure_key of what it left as `text`.
constexpr const char* teardowns = "teardown";

std::string teardown_key(const std::string& pool) { return std::string{teardowns} + '/' + pool; }
std::string after_slash(const std::string& key) { return key.substr(key.find('/') + 1); }

// As much of the pool as its teardown needs.
Pool remains_of(const std::string& name, const Mark& mark, const ClusterView& view) {
  return {.meta = {.ns = view.name.ns, .name = name, .uid = mark.about},
          .cluster = view.name.name,
          .infrastructure_kind = mark.text.substr(0, mark.text.find('/')),
          .infrastructure_name = after_slash(mark.text)};
}

}  // namespace

void start_teardown(const Pool& pool, Turn& turn) {
  if (cloud_provider_of(pool) == nullptr) return;
  const Mark mark{.time = turn.view.now, .seq = turn.cause(), .text = infrastructure_key(pool), .about = pool.meta.uid};
  turn.remember(teardown_key(pool.meta.name), Tally{{mark}});
}

bool follow_teardown(const std::string& name, Turn& turn) {
  const ClusterView& view = turn.view;
  const auto* known = view.scope.find<Tally>(teardown_key(name));
  if (known == nullptr) return false;
  const Pool remains = remains_of(name, known->marks[0], view);
  const bool is_replaced = std::ranges::any_of(std::views::values(view.scope.all<Pool>()), [&](const Pool& pool) {
    return pool.meta.name == name || infrastructure_key(pool) == infrastructure_key(remains);
  });
  const PoolSituation situation{view, remains, {}, assess_infrastructure(remains, view)};
  if (is_replaced || situation.infrastructure.object == nullptr) turn.forget<Tally>(teardown_key(name));
  if (is_replaced) return false;

  const Subject owner = view.subject("MachinePool", remains.meta);
  for (const ActionRule<PoolSituation>* rule : pool_action_rules) {
    if (rule == &delete_group || rule == &remove_finalizer) {
      run_action_rules<PoolSituation>({&rule, 1}, situation, owner, view.is_paused(remains.meta), turn);
    } else {
      reconcile_actions(rule->type, owner, {}, [](const Action& /*action*/) { return Fate::lapsed; }, turn);
    }
  }
  return true;
}

std::vector<std::string> pools_in_teardown(const Scope& cluster) {
  std::vector<std::string> names;
  for (const auto& [key, tally] : entries_under(cluster.all<Tally>(), teardowns)) names.push_back(after_slash(key));
  return names;
}

std::vector<Unit> teardowns_concerned(const std::string& infrastructure_name, const State& state) {
  std::vector<Unit> units;
  for (const auto& [scope_name, cluster] : state.scopes_starting(cluster_scope_prefix)) {
    for (const auto& [key, tally] : entries_under(cluster.all<Tally>(), teardowns)) {
      if (after_slash(tally.marks[0].text) == infrastructure_name)
        units.push_back({scope_name, Unit::Kind::pool, after_slash(key)});
    }
  }
  return units;
}

}  // namespace poolbook
