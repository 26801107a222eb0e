#include "projections/kinds/pool_kind.h"

#include <algorithm>
#include <array>

#include "projections/kinds/machine_pool/machine_pool.h"

namespace poolbook {

std::span<const PoolKind* const> pool_kinds() {
  static constexpr std::array<const PoolKind*, 1> kinds{&machine_pool};
  return kinds;
}

const PoolKind* find_pool_kind(std::string_view name) {
  const auto found = std::ranges::find(pool_kinds(), name, &PoolKind::name);
  return found == pool_kinds().end() ? nullptr : *found;
}

const PoolKind& kind_of(const Pool& pool) {
  const PoolKind* kind = find_pool_kind(pool.kind);
  check_invariant(kind != nullptr, "a pool is of no known kind");
  return *kind;
}

}  // namespace poolbook
