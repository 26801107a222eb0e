#include "projections/projector.h"

#include <fmt/core.h>

#include "projections/actions/ledger.h"
#include "projections/placement.h"
#include "projections/units.h"

namespace poolbook {
namespace {

// An object that does not say since when it has been so has been so since we first saw it that way.
template <class T>
void fill_in_times(T& facts, const T* before, Timestamp now) {
  if (facts.meta.created_at == Timestamp{}) facts.meta.created_at = before != nullptr ? before->meta.created_at : now;
  if constexpr (requires { facts.conditions; }) {
    for (Condition& condition : facts.conditions) {
      if (condition.since) continue;
      const Condition* earlier = before != nullptr ? find_condition(before->conditions, condition.type) : nullptr;
      condition.since = earlier != nullptr && earlier->status == condition.status ? earlier->since : now;
    }
  }
}

}  // namespace

Projector::Projector(State base, Sequence seq) : state_(std::move(base)), settings_(settings_of(state_)), seq_(seq) {
  for (const auto& [name, scope] : state_.scopes()) {
    for (const auto& [key, deadline] : scope.all<Deadline>()) deadlines_.insert(deadline);
  }
}

std::optional<Timestamp> Projector::next_deadline() const {
  return deadlines_.empty() ? std::nullopt : std::optional{deadlines_.begin()->at};
}

void Projector::advance(Timestamp time, const Emit& emit) {
  while (!deadlines_.empty() && deadlines_.begin()->at <= time) {
    trigger_ = {.time = deadlines_.begin()->at};
    concerned_.insert(deadlines_.begin()->unit);
    state_.note_changes_at(seq_.next());
    settle(emit);
  }
}

void Projector::settle(const Emit& emit) {
  while (!concerned_.empty()) {
    const Unit unit = concerned_.extract(concerned_.begin()).value();
    Turn turn{state_, settings_, unit.scope, trigger_, history_};
    run_rules(unit, turn);
    ++turns_;
    set_deadline(unit, turn.deadline());
    for (Change& proposal : turn.take_proposals()) emit(std::move(proposal), trigger_.time);
  }
}

void Projector::set_deadline(const Unit& unit, std::optional<Timestamp> time) {
  const std::string key = fmt::format("{}/{}", static_cast<int>(unit.kind), unit.name);
  if (const auto* earlier = state_.scope(unit.scope).find<Deadline>(key)) deadlines_.erase(*earlier);
  if (time) {
    state_.put(unit.scope, key, *deadlines_.insert({*time, unit}).first);
  } else {
    state_.erase<Deadline>(unit.scope, key);
  }
}

void Projector::apply(const Envelope& envelope, Change& change) {
  seq_ = envelope.seq;
  state_.note_changes_at(seq_);
  // What follows from a derived event still has the cause that the event had.
  if (class_of(envelope.type) != EventClass::derived || trigger_.time != envelope.time)
    trigger_ = {.time = envelope.time};

  if (const auto* version = std::get_if<Version>(&change)) {
    trigger_.version = seq_;
    trigger_.found_after = envelope.found_after;
    if (!envelope.superseded) take_in(*version);
  }
  if (const auto* coverage = std::get_if<Coverage>(&change)) take_in(*coverage);
  if (const auto* settings = std::get_if<SettingsRecord>(&change)) take_in(*settings);
  if (auto* action = std::get_if<Action>(&change)) take_in(*action);
}

void Projector::take_in(const Version& version) {
  const Presence* known = state_.presence(version.id);
  Presence presence{.id = version.id, .uid = version.uid, .home = home_of(version)};
  if (known != nullptr) {
    const bool is_same_object = known->uid == version.uid || known->uid.empty() || version.uid.empty();
    if (version.deleted && !is_same_object) return;  // The deletion of an earlier life, told late.
    // The rules go on with the last version that they could read.
    if (!version.flaw.empty() && is_same_object) presence.home = known->home;
    if (version.deleted || !is_same_object || known->home != presence.home) erase_facts(*known);
  }
  if (version.deleted) return state_.erase<Presence>(presence_scope(version.id), presence_key(version.id));

  std::visit(
      [&]<class T>([[maybe_unused]] const T& facts) {
        if constexpr (!std::is_same_v<T, std::monostate>) put_facts(presence.home, facts);
      },
      version.facts);
  if (known == nullptr || *known != presence)
    state_.put(presence_scope(version.id), presence_key(version.id), presence);
}

template <class T>
void Projector::put_facts(const std::string& home, T facts) {
  const T* before = state_.scope(home).find<T>(facts.meta.name);
  fill_in_times(facts, before, trigger_.time);
  if (before != nullptr) {
    if (facts.meta.uid.empty()) facts.meta.uid = before->meta.uid;
    facts.meta.changed_by = before->meta.changed_by;
    if (facts == *before) return;
  }
  facts.meta.changed_by = seq_;
  replace_facts(home, before, &facts);
}

void Projector::erase_facts(const Presence& presence) {
  const auto erase_if_kind = [&]<class T>(std::string_view kind, const T* facts) {
    if (presence.id.kind == kind && facts != nullptr) replace_facts<T>(presence.home, facts, nullptr);
  };
  const Scope& home = state_.scope(presence.home);
  const std::string& name = presence.id.name;
  erase_if_kind("Cluster", home.find<Cluster>(name));
  erase_if_kind("MachinePool", home.find<Pool>(name));
  erase_if_kind("Machine", home.find<Machine>(name));
  erase_if_kind("MachineHealthCheck", home.find<HealthCheck>(name));
  erase_if_kind("Node", home.find<Node>(name));
}

template <class T>
void Projector::replace_facts(const std::string& home, const T* before, const T* after) {
  state_.put(home, "", ClusterMemory{.last_change = seq_});
  Turn turn{state_, settings_, home, trigger_, history_};
  const Concerned concerned{home, turn.view.scope, concerned_};
  if (before != nullptr) concerned.by(*before);
  if (after != nullptr) concerned.by(*after);
  note_change(before, after, turn);
  if (after != nullptr) {
    state_.put(home, after->meta.name, *after);
  } else {
    state_.erase<T>(home, before->meta.name);
  }
}

void Projector::take_in(Coverage coverage) {
  const Coverage* earlier = state_.coverage(coverage.source);
  if (coverage.since == Timestamp{} || coverage.since > trigger_.time) coverage.since = trigger_.time;
  if (earlier != nullptr) {
    coverage.since = earlier->covered == coverage.covered ? earlier->since : std::max(coverage.since, earlier->since);
  }
  coverage.ever_covered = coverage.covered || (earlier != nullptr && earlier->ever_covered);
  const std::string scope = coverage_scope(coverage.source);
  state_.put(scope, coverage.source, coverage);
  if (scope == fleet_scope) return concern_all();
  Concerned{scope, state_.scope(scope), concerned_}.all();
}

void Projector::take_in(const SettingsRecord& settings) {
  state_.put(fleet_scope, "", settings);
  settings_ = settings_of(state_);
  concern_all();
}

void Projector::take_in(Action& action) {
  const std::string scope = cluster_scope(action.owner.ns + '/' + action.owner.cluster);
  const std::string key = action_key(action);
  const auto* open = state_.scope(scope).find<Action>(key);
  action.opened_by = open != nullptr ? open->opened_by : seq_;
  if (action.closed_at) {
    state_.erase<Action>(scope, key);
  } else {
    state_.put(scope, key, action);
  }
  Concerned{scope, state_.scope(scope), concerned_}.by(action);
}

void Projector::concern_all() {
  for (const auto& [name, scope] : state_.scopes_starting(cluster_scope_prefix))
    Concerned{name, scope, concerned_}.all();
}

}  // namespace poolbook
