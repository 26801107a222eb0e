#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "projections/view.h"
#include "query/request.h"
#include "store/index/state_index.h"

namespace poolbook {

// What was asked for did not exist at that time.
struct NotFoundError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A point of the log, and the time at which its state is judged.
struct Moment {
  Sequence seq;
  Timestamp time;
};

// Both throw PrunedError for a moment under the floor.
[[nodiscard]] Moment moment_at(const ReadSnapshot& snapshot, Timestamp time);
// Throws NotFoundError if the log does not reach that far.
[[nodiscard]] Moment moment_after(const ReadSnapshot& snapshot, Sequence seq);

// Throws NotFoundError unless `pool` is empty or is somewhere in the log.
void check_pool_is_known(const ReadSnapshot& snapshot, const PoolId& pool);

// Returns every cluster that the log has spoken of and that the filter lets through.
[[nodiscard]] std::vector<ClusterId> recorded_clusters(const ReadSnapshot& snapshot, const FleetFilter& filter = {});

// Returns the JSON of an object after the event `seq`, or null if the object did not exist then.
[[nodiscard]] Data object_at(const ReadSnapshot& snapshot, const ObjectId& id, Sequence seq);

// The fleet at one moment, loaded as far as it is asked about. Keeps a reference to `snapshot`. Not thread-safe.
class FleetAt {
 public:
  FleetAt(const ReadSnapshot& snapshot, Moment moment);
  // Shows the fleet at the head of the log.
  explicit FleetAt(const ReadSnapshot& snapshot) : FleetAt(snapshot, {snapshot.head().seq, snapshot.head().clock}) {}

  [[nodiscard]] Moment moment() const { return moment_; }

  // The view lasts until the next call.
  [[nodiscard]] ClusterView cluster(const ClusterId& cluster, const EntryFilter& wanted = {});

  // Adds to the views what assess_infrastructure needs for this pool.
  void load_infrastructure(const Pool& pool);

  // A cluster exists while its Cluster does. If the log has never held that, it does once it has a Node or a pool.
  [[nodiscard]] std::optional<Meta> find_cluster(const ClusterId& id);

  // The cluster of a Cluster API object. Throws NotFoundError if the object had not been seen by then.
  [[nodiscard]] ClusterId cluster_of(const ObjectId& id);
  [[nodiscard]] NotFoundError not_found(const ObjectId& id) const;

  // Whether the source was being followed at this moment.
  [[nodiscard]] bool covers(const SourceId& source) const;

 private:
  const ReadSnapshot& snapshot_;
  Moment moment_;
  State state_;
  Settings settings_;
  ClusterId loaded_;
  bool loaded_whole_ = false;
  bool has_fleet_scope_ = false;
};

}  // namespace poolbook
