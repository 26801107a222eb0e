#pragma once

#include "query/lives/cause.h"

namespace poolbook {

// Returns why Karpenter removed a Node of one of its NodePools, if the NodeClaim or the Events say. `sign` is the first
// sign of the end. The result is not yet dated.
[[nodiscard]] std::optional<LifeEnd> end_by_karpenter(const LifeTraces& life, const LifeStep& sign,
                                                      const Circumstances& around, const ActorOf& actor_of);

}  // namespace poolbook
