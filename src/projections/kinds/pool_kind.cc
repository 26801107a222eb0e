#include "projections/kinds/pool_kind.h"

#include <fmt/format.h>

namespace poolbook {

const PoolKind& kind_of(const Pool& pool) {
  if (pool.kind == machine_pool_kind) return machine_pool;
  if (pool.kind == deployment_kind) return machine_deployment;
  if (pool.kind == machine_set_kind) return lone_machine_set;
  if (pool.kind == node_pool_kind) return node_pool;
  if (pool.kind == node_group_kind) return node_group;
  check_invariant(is_control_plane_kind(pool.kind), "a pool is of no known kind");
  return control_plane;
}

std::string pool_in_words(const PoolKey& pool) {
  return fmt::format("{} {}", pool.kind() == machine_pool_kind ? "pool" : pool.kind(), pool.name());
}

}  // namespace poolbook
