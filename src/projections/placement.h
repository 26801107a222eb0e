#pragma once

#include "model/history.h"
#include "model/state.h"

namespace poolbook {

// The scope where a version's facts belong, or empty if it has none.
[[nodiscard]] std::string home_of(const Version& version);

// The cluster and the pool that an event concerns, given the state before it.
[[nodiscard]] Placement place(const Change& change, const State& state);

[[nodiscard]] Placement place(const Version& version, const State& state);

}  // namespace poolbook
