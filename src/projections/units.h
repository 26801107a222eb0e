#pragma once

// Which rules run for each kind of unit, and which units a change concerns.

#include <set>

#include "projections/turn.h"
#include "projections/workings.h"

namespace poolbook {

void run_rules(const Unit& unit, Workings& workings, Turn& turn);

// Notes a change of one object's facts, before it is made: tells its history, and updates the memory that goes
// with the object. `before` is null when it is new, `after` when it is gone.
void note_change(const Cluster* before, const Cluster* after, Turn& turn);
void note_change(const Pool* before, const Pool* after, Turn& turn);
void note_change(const Machine* before, const Machine* after, Turn& turn);
void note_change(const HealthCheck* before, const HealthCheck* after, Turn& turn);
void note_change(const Node* before, const Node* after, Turn& turn);
inline void note_change(const Canary* /*before*/, const Canary* /*after*/, Turn& /*turn*/) {}

// Collects the units of one cluster whose rules must run again.
struct Concerned {
  const std::string& scope_name;
  const Scope& scope;
  std::set<Unit>& units;

  void by(const Cluster& /*cluster*/) const { all(); }
  void by(const Pool& pool) const;
  void by(const Machine& machine) const;
  void by(const HealthCheck& check) const;
  void by(const Node& node) const;
  void by(const Canary& /*canary*/) const { add_cluster(); }
  void by(const Action& action) const;
  void by(const Finding& finding) const;
  void all() const;

  void add(Unit::Kind kind, const std::string& name) const { units.insert({scope_name, kind, name}); }
  void add_cluster() const;
  void add_all_pools() const;
  void add_pools_of(const Node& node) const;
  void add_checks_of(const Machine& machine) const;
  void add_sharers_of(const Subject& subject) const;
};

}  // namespace poolbook
