#pragma once

// Who did in a cloud what a controller then wrote into Kubernetes.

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

// The caller that a record names.
[[nodiscard]] Actor caller_of(const CloudRecord& record);

// The last resize that succeeded, among a group's records, if it names its size and its caller. Else null.
[[nodiscard]] const CloudRecord* last_resize(const CloudRecords& of_group);

// Whether a resize explains that a pool's size moved from `before` to `after`. `sizes` are those that it has had from
// the resize until `before`: a resize that the pool has caught up with explains nothing more.
[[nodiscard]] bool explains_step(Count desired, const std::vector<Count>& sizes, Count after);

// Who launched or terminated (as `what` says) the instance with this key and these records. Where the cloud did that
// by itself, it is `resizer`, if one is known.
[[nodiscard]] Actor caller_behind(CloudEvent::What what, const std::string& instance, const CloudRecords& of_instance,
                                  const Actor& resizer);

// Who last created or deleted (as `what` says) the group of these records.
[[nodiscard]] Actor maker_or_deleter(CloudEvent::What what, const CloudRecords& of_group);

// Who changed a group between two descriptions, by the records between them. If any of `fields` changed, which are
// named as drift is, only those count.
[[nodiscard]] Actor updater(const CloudGroup& before, const CloudGroup& after, const std::vector<std::string>& fields,
                            const CloudRecords& of_group);

// The answer, from who wrote a change and who caused it in the cloud. A person's own write is theirs in any case.
[[nodiscard]] Actor behind_writer(const Actor& writer, Actor caller);

// A cloud's record as an item of a pool's history, which leaves `pool` and the subject's place to be filled in.
// `provider_ids` are those of its instances that the pool has listed.
[[nodiscard]] HistoryItem history_item_of(const CloudRecord& record, const std::vector<std::string>& provider_ids);

}  // namespace poolbook
