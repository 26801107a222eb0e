#pragma once

// Finds events by time, object and identity.

#include <optional>
#include <string>
#include <vector>

#include "model/change.h"
#include "model/digest.h"
#include "model/history.h"
#include "model/visibility.h"
#include "store/store.h"

namespace poolbook {

// These return the last event whose time is at or before `time`, and before `time`. They return the floor if none is.
[[nodiscard]] Sequence last_event_until(const ReadSnapshot& snapshot, Timestamp time);
[[nodiscard]] Sequence last_event_before(const ReadSnapshot& snapshot, Timestamp time);

struct VersionEntry {
  Sequence seq;
  ClusterId cluster;  // Empty if the version belongs to none.
};

// Returns the object's newest version up to the event `seq`, which may be its deletion.
[[nodiscard]] std::optional<VersionEntry> version_until(const ReadSnapshot& snapshot, const ObjectId& id, Sequence seq);

// Returns the prefix of a source's versions, for a MergedScan. Keys go on with an object's group, kind, namespace
// and name, each as Key::name writes it, and a seq. A value is the object's cluster.
[[nodiscard]] std::string versions_prefix(std::string_view source);

// Returns whether the version shows a Node or a Machine as deleting or gone.
[[nodiscard]] bool shows_removal(const Version& version);
// Returns the prefix of all such versions. Keys go on with a cluster and a seq, and a value is that cluster again.
[[nodiscard]] std::string removals_prefix();

// Returns the sources of which the log has ever held a version.
[[nodiscard]] std::vector<std::string> recorded_sources(const ReadSnapshot& snapshot);

// Returns the groups and kinds of which the log has ever held an object from this source in a visible namespace.
// It costs a few seeks for each kind.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> recorded_kinds(const ReadSnapshot& snapshot,
                                                                              std::string_view source,
                                                                              const Visibility& visible);

// Two inputs with one identity are duplicates. An identity is the start of a digest.
using Identity = std::string;
[[nodiscard]] Identity identity_from(const Digest& digest);
// The identity is pruned with the event `seq`.
void index_identity(Batch& batch, const Identity& identity, Sequence seq);
[[nodiscard]] bool has_identity(const ReadSnapshot& snapshot, const Identity& identity);

}  // namespace poolbook
