#pragma once

// Whether a version that comes with a time of its own is older than what the log already knows. Pure.

#include <vector>

#include "model/state.h"
#include "model/submission.h"

namespace poolbook {

struct LastVersion;

// How the object of a version relates to the one that last had its name.
enum class Life { same, earlier, later, unknown };

// Unless they share a uid, objects are ordered by their creationTimestamp. One that is later than its own event does
// not count.
[[nodiscard]] Life life_of(const Input& input, const LastVersion& last);

// The API server's own order counts before any time that a sender claims: first the object's life, and then its
// resourceVersion. Only what has neither is ordered by time.
[[nodiscard]] bool is_older(const Input& input, const LastVersion& last);

// Objects of the version's cluster and source whose last lines show how far that has been recorded: the Cluster and its
// MachinePools, or some of its Nodes.
[[nodiscard]] std::vector<ObjectId> witnesses_of(const Version& version, const State& state);

}  // namespace poolbook
