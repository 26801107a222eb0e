// The pools that are known from their own cluster: Karpenter's NodePools, and the groups of all other Nodes.

#include "projections/kinds/pool_kind.h"

namespace poolbook {
namespace {

// Karpenter marks a NodeClaim as Drifted only some time after its NodePool has changed.
Freshness freshness_of_claim(const Member& member, Freshness by_revision, const Pool& /*pool*/, const Scope& cluster) {
  const Machine* claim = machine_of(member, cluster);
  if (by_revision == Freshness::outdated) return by_revision;
  return claim != nullptr ? claim->freshness : Freshness::unknown;
}

Freshness freshness_without_template(const Member& /*member*/, Freshness /*by_revision*/, const Pool& /*pool*/,
                                     const Scope& /*cluster*/) {
  return Freshness::unknown;
}

}  // namespace

const PoolKind node_pool{.member_noun = "member", .freshness_of = freshness_of_claim};
const PoolKind node_group{.member_noun = "Node", .rolls_out = false, .freshness_of = freshness_without_template};

}  // namespace poolbook
