#pragma once

#include <span>
#include <string>
#include <string_view>

#include "projections/engine/action_rule.h"

namespace poolbook {

// A PoolKind is the only code in the engine that knows how one kind of pool gets its members, and which actions its
// controllers take. The other rules work on Pool facts and Member rows. Each kind has a folder beside this file, with
// its own actions and findings.
class PoolKind {
 public:
  // The kind of the pool's object.
  [[nodiscard]] virtual std::string_view name() const = 0;

  // The provider IDs of the pool's instances, in the pool's own order. Some may be empty, or repeated.
  [[nodiscard]] virtual std::span<const std::string> instances(const Pool& pool) const = 0;

  // Adds and retires Members for a change of the pool's object, before that change is made. `before` is null for a new
  // pool. `after` is null for one that is gone, whose Members the engine then forgets.
  virtual void follow_change(const Pool* before, const Pool* after, RuleContext& context) const = 0;

  // The rules run in this order.
  [[nodiscard]] virtual std::span<const ActionRule<PoolSituation>* const> action_rules() const = 0;

 protected:
  ~PoolKind() = default;
};

[[nodiscard]] std::span<const PoolKind* const> pool_kinds();
// Returns null if objects of this kind are no pools.
[[nodiscard]] const PoolKind* find_pool_kind(std::string_view name);
[[nodiscard]] const PoolKind& kind_of(const Pool& pool);

}  // namespace poolbook
