#pragma once

#include <bitset>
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

// Says which moment an answer shows, and whether its sources were being followed at that moment.
struct AsOf {
  Moment moment;
  bool covered = false;
};

// These three throw PrunedError for a moment that has been pruned.
[[nodiscard]] Moment moment_at(const ReadSnapshot& snapshot, Timestamp time);
// These two throw NotFoundError if the log does not reach that far.
[[nodiscard]] Moment moment_after(const ReadSnapshot& snapshot, Sequence seq);
void check_log_reaches(const ReadSnapshot& snapshot, Sequence seq);

// Returns the cluster of an object's last version that names one, up to the event `seq`. It is empty if there is none.
[[nodiscard]] ClusterId cluster_after(const ReadSnapshot& snapshot, const ObjectId& id, Sequence seq);

// Returns whether the log has never spoken of a management cluster. Each cluster is then covered by its own source.
[[nodiscard]] bool is_standalone(const ReadSnapshot& snapshot);

// Throws NotFoundError unless `pool` is empty or is somewhere in the log.
void check_pool_is_known(const ReadSnapshot& snapshot, const PoolId& pool);

// Returns every cluster that the log has spoken of and that the filter lets through.
[[nodiscard]] std::vector<ClusterId> recorded_clusters(const ReadSnapshot& snapshot, const FleetFilter& filter = {});

// Returns the JSON of an object after the event `seq`, or null if the object did not exist then.
[[nodiscard]] Data object_at(const ReadSnapshot& snapshot, const ObjectId& id, Sequence seq);

// Returns a source's coverage after the event `seq`, or nothing if the log had not yet spoken of the source.
[[nodiscard]] std::optional<Coverage> coverage_after(const ReadSnapshot& snapshot, const SourceId& source,
                                                     Sequence seq);

// The fleet at one moment, loaded as far as it is asked about. Keeps a reference to `snapshot`. Not thread-safe.
class FleetAt {
 public:
  FleetAt(const ReadSnapshot& snapshot, Moment moment);
  // Shows the fleet at the head of the log.
  explicit FleetAt(const ReadSnapshot& snapshot) : FleetAt(snapshot, {snapshot.head().seq, snapshot.head().clock}) {}

  [[nodiscard]] Moment moment() const { return moment_; }

  // Returns a view with at least the given tables of the cluster, or with all if none is given. The view lasts until
  // the next call. Only the last cluster stays loaded, so ask for one cluster's objects together.
  template <class... Tables>
  [[nodiscard]] ClusterView cluster(const ClusterId& id) {
    return load(id, sizeof...(Tables) == 0 ? TableSet{}.set() : TableSet{(0ULL | ... | (1ULL << table_of<Tables>()))});
  }
  // Returns the whole view of the pool's cluster. Throws NotFoundError unless the pool exists in it.
  [[nodiscard]] ClusterView cluster_with(const PoolId& pool);

  // Adds to the views what assess_infrastructure needs for this pool.
  void load_infrastructure(const Pool& pool);

  // A cluster exists while its Cluster does. If the log has never held that, it does once it has a Node or a pool.
  [[nodiscard]] std::optional<Meta> find_cluster(const ClusterId& id);

  // The cluster of a pool or of a Cluster API object. Throws NotFoundError if the object had not been seen by then.
  [[nodiscard]] ClusterId cluster_of(const ObjectId& id);
  [[nodiscard]] NotFoundError not_found(const ObjectId& id) const;
  [[nodiscard]] NotFoundError not_found(const PoolId& pool) const;

  // An answer is covered if the management cluster was being followed, and the Nodes of `cluster` if one is given.
  // Without a management cluster, any other cluster stands in for it.
  [[nodiscard]] AsOf as_of(const ClusterId& cluster = {});

 private:
  using TableSet = std::bitset<std::variant_size_v<StateEntry>>;

  [[nodiscard]] ClusterView load(const ClusterId& cluster, TableSet tables);

  const ReadSnapshot& snapshot_;
  Moment moment_;
  State state_;
  Settings settings_;
  ClusterId loaded_;
  TableSet loaded_tables_;  // Empty until the first cluster is loaded.
  std::optional<bool> is_fleet_covered_;
};

}  // namespace poolbook
