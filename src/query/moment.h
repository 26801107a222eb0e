#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "projections/view.h"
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
[[nodiscard]] Moment moment_at(const ReadSnapshot& reading, Timestamp time);
// Throws NotFoundError if the log does not reach that far.
[[nodiscard]] Moment moment_after(const ReadSnapshot& reading, Sequence seq);

// A Cluster API object of the management cluster.
[[nodiscard]] ObjectId cluster_api_id(std::string_view kind, const QualifiedName& name);

// Throws NotFoundError unless `pool`, a `namespace/name`, is empty or is somewhere in the log.
void check_pool_is_known(const ReadSnapshot& reading, const std::string& pool);

// The fleet at one moment, loaded as far as it is asked about. Keeps a reference to `reading`. Not thread-safe.
class FleetAt {
 public:
  FleetAt(const ReadSnapshot& reading, Moment moment);

  [[nodiscard]] Moment moment() const { return moment_; }
  [[nodiscard]] const ReadSnapshot& reading() const { return reading_; }

  // The view lasts until the next call. `cluster` is `namespace/name`.
  [[nodiscard]] ClusterView cluster(const std::string& cluster, const EntryFilter& wanted = {});

  // Likewise, with the pool's infrastructure, but perhaps no more than projections/pool_sheet.h says.
  [[nodiscard]] ClusterView around_pool(const std::string& cluster, const std::string& pool);

  // Adds to the views what assess_infrastructure needs for this pool.
  void load_infrastructure(const Pool& pool);

  // A cluster exists while its Cluster does. If the log has never held that, it does once it has a Node or a pool.
  [[nodiscard]] std::optional<Meta> find_cluster(const std::string& name);

  // Every cluster that the log has spoken of, in one namespace or in all.
  [[nodiscard]] std::vector<std::string> cluster_names(const std::optional<std::string>& ns) const;

  // The cluster of a Cluster API object. Throws NotFoundError if the object had not been seen by then.
  [[nodiscard]] std::string cluster_of(std::string_view kind, const QualifiedName& name);
  [[nodiscard]] NotFoundError not_found(std::string_view kind, const QualifiedName& name) const;

  // Whether the source was being followed at this moment.
  [[nodiscard]] bool covers(std::string_view source) const;

 private:
  // The pool's cluster, or empty if it has no sheet.
  const std::string& load_sheet(const QualifiedName& pool);

  const ReadSnapshot& reading_;
  Moment moment_;
  State state_;
  Settings settings_;
  std::string loaded_;
  bool loaded_whole_ = false;
  bool has_fleet_scope_ = false;
  QualifiedName sheet_pool_;
  std::string sheet_cluster_;
  State sheet_;
};

}  // namespace poolbook
