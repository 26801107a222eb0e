#pragma once

// Finds the cluster and the pool that a row of the change register is about. A bundle must give the same answers
// without most of the log, so these come from a few versions that it can carry, and not from the pools' members.

#include "audit/exports/intent.h"
#include "projections/view.h"
#include "query/attribution.h"

namespace poolbook {

// Keeps references to all that it is given.
class OwnerFinder {
 public:
  OwnerFinder(const ReadSnapshot& snapshot, LogReader& log, Attribution& attribution, Dependencies* dependencies)
      : snapshot_(snapshot), log_(log), attribution_(attribution), dependencies_(dependencies) {}

  // The result is empty for a Cluster, a health check and a Machine that is in no pool. It is also empty for an
  // infrastructure pool that is behind no pool, or that is going with its pool.
  [[nodiscard]] PoolId pool_of(const Intent& intent, const VersionEntry& version);

  // A control plane names its cluster only once that cluster's controller has seen it, so this looks ahead.
  [[nodiscard]] ClusterId cluster_of(const Intent& intent, const VersionEntry& version);

  // Returns the object's newest version up to the event `seq`, and adds it to the dependencies.
  [[nodiscard]] std::optional<Sequence> version_until(const ObjectId& id, Sequence seq);

 private:
  [[nodiscard]] Facts facts_at(const ObjectId& id, Sequence seq);
  [[nodiscard]] PoolId pool_of_infrastructure(const Intent& intent, const VersionEntry& version) const;
  [[nodiscard]] PoolKey pool_of_owner(const PoolKey& owner, const VersionEntry& version);
  [[nodiscard]] PoolKey pool_of_node(const Node& node, const VersionEntry& version);

  const ReadSnapshot& snapshot_;
  LogReader& log_;
  Attribution& attribution_;
  Dependencies* dependencies_;
};

// Returns the settings that were in force at the event `seq`.
[[nodiscard]] Settings settings_at(const ReadSnapshot& snapshot, Sequence seq);

}  // namespace poolbook
