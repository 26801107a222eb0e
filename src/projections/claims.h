#pragma once

// Keeps the claims of pools on cloud groups, as model/group_claims.h describes them.

#include <set>

#include "model/state.h"

namespace poolbook {

// Each call adds to `concerned` the pools whose right to a group it may have changed.
struct ClaimKeeper {
  State& state;
  std::set<Unit>& concerned;
  Timestamp now;

  // `after` is null when the pool is gone. A pool that is seen for the first time has named its group since it was
  // made, but only an API server's word is taken for when that was, never a sender's.
  void follow(const Pool* before, const Pool* after, bool trusts_creation_time) const;
  // For a new version of the pool's infrastructure, which the state does not hold yet.
  void follow(const Pool& pool, const InfraPool& object) const;
  // Gives a state that has pools and no claims, as an older store has, the claims that its pools' ages suggest.
  void add_missing() const;

 private:
  void claim(const Pool& pool, const InfraPool* object, Timestamp since) const;
  void end_claim(const Pool& pool) const;
  [[nodiscard]] const InfraPool* object_of(const Pool& pool) const;
};

}  // namespace poolbook
