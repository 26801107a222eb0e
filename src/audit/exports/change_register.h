#pragma once

// The change register: who changed which pool, MachineDeployment or control plane, and how. docs/exports.md describes
// its rows.

#include <functional>
#include <span>
#include <string>

#include "audit/exports/stream.h"
#include "query/attribution.h"
#include "store/index/event_index.h"

namespace poolbook {

struct RegisterRow {
  Timestamp time;
  ClusterId cluster;
  PoolId pool;
  std::string change;
  std::string before;
  std::string after;
  std::string actor;
  std::string how_known;
  std::string allowed;
  std::string reference;
  Sequence seq;  // No other cell holds a seq, but that of an erasure.
};

// Visits the versions of the objects that the change register is about, oldest first, for as long as `visit` returns
// true. It reads the index only, so Nodes and Machines cost nothing. It heeds all of the filter but `types`, and lets
// through every infrastructure pool in the namespace of `pool`.
void for_each_governed_version(const ReadSnapshot& snapshot, const EventFilter& filter,
                               const std::function<bool(const VersionEntry&)>& visit);

// Takes the rows of one event, of which there is at least one. Returns whether it wants more.
using TakeRows = std::function<bool(std::span<const RegisterRow>)>;

// Offers the rows of the events that the filter lets through, oldest first. The same log gives the same rows.
//
// With `dependencies`, they rest only on the state after `dependencies->base` (the settings, the pools' facts and each
// live object's last version), on the events after it that the filter lets through, and on those whose seqs are added
// to `dependencies->consulted`: evidence from before, in or after the window, and versions after the base. A store of
// just those gives the same rows. `base` must not lie after the window's start.
void for_each_register_row(const ReadSnapshot& snapshot, const EventFilter& filter, const TakeRows& take,
                           Dependencies* dependencies = nullptr);

// Returns the first line of the CSV, with its line end.
[[nodiscard]] std::string register_heading();

// Writes the whole register as CSV, heading first.
void write_register(const ReadSnapshot& snapshot, const EventFilter& filter, const TextSink& sink,
                    Dependencies* dependencies = nullptr);

// Offers the register's lines without the heading. This is a RecordSource.
void register_records(const ReadSnapshot& snapshot, const EventFilter& filter, const TakeRecord& take);

}  // namespace poolbook
