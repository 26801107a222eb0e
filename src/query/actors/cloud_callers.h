#pragma once

// Decides which caller in a cloud caused a change that a controller then wrote into Kubernetes.

#include <vector>

#include "model/actor.h"
#include "model/change.h"
#include "model/cloud_event.h"

namespace poolbook {

// How long a controller may take to show what happened in the cloud. Providers look every ten minutes by default.
inline constexpr std::chrono::minutes longest_cloud_lag{30};

struct CloudRecord {
  Sequence seq;
  CloudEvidence event;
};

// Records are always in the order in which they occurred.
using CloudRecords = std::vector<CloudRecord>;

// Returns the caller that a record names, which may be unknown.
[[nodiscard]] Actor caller_of(const CloudRecord& record);

// Returns a group's last successful resize, or null unless that resize names its size and its caller.
[[nodiscard]] const CloudRecord* last_resize(const CloudRecords& of_group);

// Returns whether a resize to `desired` explains that a pool's size moved to `after`. `sizes` are the sizes that the
// pool has had since the resize. Once the pool has caught up, the resize explains nothing more.
[[nodiscard]] bool explains_step(Count desired, const std::vector<Count>& sizes, Count after);

// Returns who launched or terminated the instance, as `what` says. Where the cloud did that by itself, the result is
// `resizer`, if that is known.
[[nodiscard]] Actor caller_behind(CloudEvent::What what, const std::string& instance, const CloudRecords& of_instance,
                                  const Actor& resizer);

// Returns who last created or deleted the group, as `what` says.
[[nodiscard]] Actor maker_or_deleter(CloudEvent::What what, const CloudRecords& of_group);

// Returns who changed a group between two descriptions, going by the records between them. If any of the drift fields
// in `fields` changed, only those count.
[[nodiscard]] Actor updater(const CloudGroup& before, const CloudGroup& after, const std::vector<std::string>& fields,
                            const CloudRecords& of_group);

// Chooses between the writer of a change and the cloud's caller behind it. A person's own write is always theirs.
[[nodiscard]] Actor behind_writer(const Actor& writer, Actor caller);

// Turns a cloud's record into an item of a pool's history. The caller fills in `pool` and the subject's namespace and
// cluster. `provider_ids` are those of the record's instances that the pool has listed.
[[nodiscard]] HistoryItem history_item_of(const CloudRecord& record, const std::vector<std::string>& provider_ids);

}  // namespace poolbook
