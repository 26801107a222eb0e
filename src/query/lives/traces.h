#pragma once

// One life is one Node, with the Machine and the instance behind it; or either of those, if it never got a Node.

#include <optional>
#include <string>
#include <vector>

#include <algorithm>
#include "model/memory.h"

namespace poolbook {

// The event and the time at which the log showed a change.
struct Sighting {
  Sequence seq;
  Timestamp time;
  std::optional<Timestamp> found_after;
};

// One object, from its first revision to its end.
template <class T>
struct Trace {
  struct Revision {
    Sighting seen;
    T facts;
  };

  std::vector<Revision> revisions;  // Never empty.
  std::optional<Sighting> end;

  [[nodiscard]] const T& last() const { return revisions.back().facts; }
  [[nodiscard]] Timestamp from() const { return revisions.front().seen.time; }
  // The facts as they were just before the event `seq`, or else the first.
  [[nodiscard]] const T& before(Sequence seq) const {
    const auto later = std::ranges::lower_bound(revisions, seq, {}, [](const Revision& each) { return each.seen.seq; });
    return (later == revisions.begin() ? *later : *std::prev(later)).facts;
  }
  [[nodiscard]] Timestamp until() const { return end ? end->time : Timestamp::max(); }
};

// The objects that have had one provider ID in a cluster. On GCP an instance that is made again keeps its ID.
struct InstanceTraces {
  std::vector<Trace<Node>> nodes;
  std::vector<Trace<Machine>> machines;
  std::vector<Trace<Member>> members;
};

struct LifeTraces {
  ClusterId cluster;
  std::optional<Trace<Node>> node;
  std::optional<Trace<Machine>> machine;
  std::optional<Trace<Member>> member;
  Window window;  // Between the Nodes that had its provider ID before and after it.
  // Its row in any pool but a MachinePool, where it goes by the name of its Machine or its Node.
  std::optional<Trace<Member>> named_member;

  [[nodiscard]] Timestamp from() const;
  [[nodiscard]] std::string provider_id() const;
  // The result is empty if no part of the life names a pool.
  [[nodiscard]] PoolId pool() const;
  // Returns whether its Node, Machine or instance has gone by the alias `asked`.
  [[nodiscard]] bool is_called(std::string_view asked) const;
};

// Joins the Nodes, Machines and members that existed at the same time into lives.
[[nodiscard]] std::vector<LifeTraces> join_traces(const ClusterId& cluster, InstanceTraces traces);

}  // namespace poolbook
