#pragma once

#include <functional>
#include <set>
#include <string>

#include "query/window_coverage.h"
#include "store/log/log.h"

namespace poolbook {

struct EventFilter {
  Window window;
  Sequence after;
  Sequence until{UINT64_MAX};  // Included.
  std::set<EventType> types;   // Empty for all.
  PoolId pool;                 // Empty for all.
  ClusterId cluster;           // Empty for all.
  Visibility visible;
};

// Reads `object.added,action.*`. Throws InputError for a name that matches no type.
[[nodiscard]] std::set<EventType> parse_event_types(std::string_view list);

// The events after `after`, up to and including `last`.
struct Stretch {
  Sequence after;
  Sequence last;
};

// Returns the part of the log that the filter's bounds select. Throws PrunedError if it resumes among pruned events.
[[nodiscard]] Stretch stretch_of(const ReadSnapshot& snapshot, const EventFilter& filter);

// Visits the matching events, oldest or newest first, for as long as `visit` returns true.
void for_each_event(const ReadSnapshot& snapshot, const EventFilter& filter, bool descending,
                    const std::function<bool(const Event&)>& visit);

// Returns the coverage of the filter's window, for the part of the fleet that its events are about.
[[nodiscard]] WindowCoverage coverage_of(const ReadSnapshot& snapshot, const EventFilter& filter);

// A page also ends once its events hold more than 32 MiB.
[[nodiscard]] WindowPage<Event> list_events(const ReadSnapshot& snapshot, EventFilter filter,
                                            const PageRequest& request);

// Throws NotFoundError if the log has no such event, and PrunedError if it no longer has.
[[nodiscard]] Event read_event(const ReadSnapshot& snapshot, Sequence seq);

}  // namespace poolbook
