#include "projections/clouds/teardown.h"

#include <algorithm>

#include "projections/clouds/infrastructure.h"
#include "projections/engine/rule_memory.h"

namespace poolbook {
namespace {

struct Teardown {
  std::string uid;
  std::string infrastructure_kind;
  std::string infrastructure_name;
};
BOOST_DESCRIBE_STRUCT(Teardown, (), (uid, infrastructure_kind, infrastructure_name))
constexpr MemorySlot<Teardown> teardown_slot{"teardown"};

std::string teardown_key(const PoolKey& pool) { return std::string{teardown_slot.name} + '/' + pool.text(); }

}  // namespace

void start_teardown(const Pool& pool, RuleContext& context) {
  if (cloud_provider_of(pool) == nullptr) return;
  put_rows(teardown_slot, teardown_key(pool.key()),
           {{pool.meta.uid, pool.infrastructure_kind, pool.infrastructure_name}}, context);
}

void end_teardown(const PoolKey& pool, RuleContext& context) { context.erase<RuleMemory>(teardown_key(pool)); }

std::optional<Pool> follow_teardown(const PoolKey& pool, RuleContext& context) {
  const ClusterView& view = context.view;
  for (Pool& remains : pools_in_teardown(view.scope)) {
    if (remains.key() != pool) continue;
    remains.meta.ns = view.name.ns;
    remains.cluster = view.name.name;
    const bool is_replaced = std::ranges::any_of(std::views::values(view.scope.all<Pool>()), [&](const Pool& living) {
      return infrastructure_key(living) == infrastructure_key(remains);
    });
    if (is_replaced || infrastructure_pool_of(remains, view.state) == nullptr) end_teardown(pool, context);
    if (!is_replaced) return std::move(remains);
  }
  return std::nullopt;
}

std::vector<Pool> pools_in_teardown(const Scope& cluster) {
  std::vector<Pool> pools;
  for (const auto& [key, memory] : entries_under(cluster.all<RuleMemory>(), std::string{teardown_slot.name})) {
    for (const Teardown& teardown : rows_of(teardown_slot, &memory)) {
      pools.push_back(
          {.meta = {.name = PoolKey::from_text(key.substr(teardown_key({}).size())).name(), .uid = teardown.uid},
           .infrastructure_kind = teardown.infrastructure_kind,
           .infrastructure_name = teardown.infrastructure_name});
    }
  }
  return pools;
}

void queue_teardowns(const std::string& infrastructure_name, World& world) {
  for (const auto& [name, cluster] : world.state.scopes_starting(cluster_scope_prefix)) {
    for (const Pool& remains : pools_in_teardown(cluster)) {
      if (remains.infrastructure_name == infrastructure_name)
        world.queue[{name, ReconcileKey::Kind::pool, remains.key().text()}].everything = true;
    }
  }
}

}  // namespace poolbook
