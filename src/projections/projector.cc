#include "projections/projector.h"

#include <fmt/core.h>

#include "projections/actions/ledger.h"
#include "projections/claims.h"
#include "projections/evidence.h"
#include "projections/findings/ledger.h"
#include "projections/object_facts.h"
#include "projections/placement.h"
#include "projections/teardown.h"
#include "projections/units.h"

namespace poolbook {

Projector::Projector(State base, Sequence seq) : state_(std::move(base)), settings_(settings_of(state_)), seq_(seq) {
  for (const auto& [name, scope] : state_.scopes()) {
    for (const auto& [key, deadline] : scope.all<Deadline>()) deadlines_.insert(deadline);
  }
}

Projector::Projector(Projector&& other) noexcept = default;
Projector::~Projector() = default;

std::optional<Timestamp> Projector::next_deadline() const {
  return deadlines_.empty() ? std::nullopt : std::optional{deadlines_.begin()->at};
}

void Projector::advance(Timestamp time, const Emit& emit) {
  while (reach_deadline(time)) settle(emit);
}

void Projector::settle(const Emit& emit) {
  while (!concerned_.empty()) {
    for (Change& proposal : take_turn()) emit(std::move(proposal), trigger_.time);
  }
}

void Projector::catch_up(Timestamp time, bool next_is_derived) {
  // Under other rules than the log's, a proposal may never come.
  const auto may_be_next = [&] { return next_is_derived && trigger_.time == time; };
  if (!may_be_next()) awaited_ = 0;
  while (awaited_ == 0 && (!concerned_.empty() || reach_deadline(time))) {
    const std::size_t proposed = take_turn().size();
    if (may_be_next()) awaited_ = proposed;
  }
  if (awaited_ != 0) --awaited_;
}

bool Projector::reach_deadline(Timestamp time) {
  if (deadlines_.empty() || deadlines_.begin()->at > time) return false;
  trigger_ = {.time = deadlines_.begin()->at};
  concerned_.insert(deadlines_.begin()->unit);
  state_.note_changes_at(seq_.next());
  return true;
}

std::vector<Change> Projector::take_turn() {
  const Unit unit = concerned_.extract(concerned_.begin()).value();
  Turn turn{state_, settings_, unit.scope, trigger_, history_};
  std::unique_ptr<Workings>& workings = workings_[unit.scope];
  if (!workings) workings = std::make_unique<Workings>();
  run_rules(unit, *workings, turn);
  if (workings->empty()) workings_.erase(unit.scope);
  ++turns_;
  set_deadline(unit, turn.deadline());
  concerned_.insert(turn.woken().begin(), turn.woken().end());
  return turn.take_proposals();
}

void Projector::set_deadline(const Unit& unit, std::optional<Timestamp> time) {
  const std::string key = fmt::format("{}/{}", static_cast<int>(unit.kind), unit.name);
  const auto* earlier = state_.scope(unit.scope).find<Deadline>(key);
  if (earlier != nullptr ? earlier->at == time : !time) return;
  if (earlier != nullptr) deadlines_.erase(*earlier);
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
  is_from_sender_ = !envelope.sender.empty();
  if (!std::exchange(has_claims_, true)) ClaimKeeper{state_, concerned_, trigger_.time}.add_missing();

  if (auto* version = std::get_if<Version>(&change)) {
    trigger_.version = seq_;
    trigger_.found_after = envelope.found_after;
    trigger_.resource_version = version->resource_version;
    if (!envelope.superseded) take_in(*version);
  }
  if (const auto* coverage = std::get_if<Coverage>(&change)) take_in(*coverage);
  if (const auto* settings = std::get_if<SettingsRecord>(&change)) take_in(*settings);
  if (auto* action = std::get_if<Action>(&change)) take_in(*action);
  if (auto* finding = std::get_if<Finding>(&change)) take_in(*finding);
  if (const auto* entry = std::get_if<AuditEvidence>(&change)) take_in_evidence(**entry);
  if (const auto* event = std::get_if<CloudEvidence>(&change)) take_in_evidence(**event);
}

void Projector::take_in(Version& version) {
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
      [&]<class T>([[maybe_unused]] T& facts) {
        if constexpr (!std::is_same_v<T, std::monostate>) put_facts(presence, std::move(facts));
      },
      version.facts);
  if (known == nullptr || *known != presence)
    state_.put(presence_scope(version.id), presence_key(version.id), presence);
}

template <class T>
void Projector::put_facts(const Presence& presence, T facts) {
  const T* before = state_.scope(presence.home).find<T>(facts_key(presence));
  complete_facts(facts, before, trigger_.time);
  if (before != nullptr && facts == *before) return;
  facts.meta.changed_by = seq_;
  replace_facts(presence, before, &facts);
}

void Projector::erase_facts(const Presence& presence) {
  const auto erase_if_kind = [&]<class T>(std::string_view kind, const T* facts) {
    if (presence.id.kind == kind && facts != nullptr) replace_facts<T>(presence, facts, nullptr);
  };
  const Scope& home = state_.scope(presence.home);
  const std::string name = facts_key(presence);
  erase_if_kind("Cluster", home.find<Cluster>(name));
  erase_if_kind("MachinePool", home.find<Pool>(name));
  erase_if_kind("Machine", home.find<Machine>(name));
  erase_if_kind("MachineHealthCheck", home.find<HealthCheck>(name));
  erase_if_kind("Node", home.find<Node>(name));
  erase_if_kind(presence.id.kind, home.find<Canary>(name));
  erase_if_kind(presence.id.kind, home.find<InfraPool>(name));
  erase_if_kind(presence.id.kind, home.find<CloudGroup>(name));
}

template <class T>
void Projector::replace_facts(const Presence& presence, const T* before, T* after) {
  if constexpr (std::is_same_v<T, Pool>)
    ClaimKeeper{state_, concerned_, trigger_.time}.follow(before, after, !is_from_sender_);
  if constexpr (std::is_same_v<T, InfraPool> || std::is_same_v<T, CloudGroup>) {
    note_in_pools(before, after);
  } else {
    note_in_cluster(presence.home, before, after);
  }
  if (after != nullptr) {
    state_.put(presence.home, facts_key(presence), std::move(*after));
  } else {
    state_.erase<T>(presence.home, facts_key(presence));
  }
}

template <class T>
void Projector::note_in_cluster(const std::string& home, const T* before, const T* after) {
  state_.put(home, "", ClusterMemory{.last_change = seq_});
  Turn turn{state_, settings_, home, trigger_, history_};
  const Concerned concerned{home, turn.view.scope, concerned_};
  if (before != nullptr) concerned.by(*before);
  if (after != nullptr) concerned.by(*after);
  if (const auto known = workings_.find(home); known != workings_.end())
    known->second->note(before, after, turn.view.scope);
  note_change(before, after, turn);
  concerned_.insert(turn.woken().begin(), turn.woken().end());
}

template <class T>
void Projector::note_in_pools(const T* before, const T* after) {
  const T& object = after != nullptr ? *after : *before;
  for (const Unit& unit : teardowns_concerned(object.meta.name, state_)) concerned_.insert(unit);
  for (const Unit& unit : pools_concerned(object, state_)) {
    state_.put(unit.scope, "", ClusterMemory{.last_change = seq_});
    Turn turn{state_, settings_, unit.scope, trigger_, history_};
    Concerned{unit.scope, turn.view.scope, concerned_}.by(*turn.view.scope.find<Pool>(unit.name));
    if constexpr (std::is_same_v<T, InfraPool>) {
      if (before != nullptr) note_edits(unit.name, *before, after, turn);
      if (after != nullptr)
        ClaimKeeper{state_, concerned_, trigger_.time}.follow(*turn.view.scope.find<Pool>(unit.name), *after);
    }
  }
}

template <class T>
void Projector::take_in_evidence(const T& evidence) {
  trigger_.version = seq_;
  for (const Unit& unit : pools_concerned(evidence, state_)) {
    Turn turn{state_, settings_, unit.scope, trigger_, history_};
    note_evidence(unit.name, evidence, turn);
    concerned_.insert(unit);
    Concerned{unit.scope, turn.view.scope, concerned_}.add_cluster();
  }
}

void Projector::take_in(Coverage coverage) {
  const Coverage* earlier = state_.coverage(coverage.source.text());
  if (coverage.since == Timestamp{} || coverage.since > trigger_.time) coverage.since = trigger_.time;
  if (earlier != nullptr) {
    coverage.since = earlier->covered == coverage.covered ? earlier->since : std::max(coverage.since, earlier->since);
  }
  coverage.ever_covered = coverage.covered || (earlier != nullptr && earlier->ever_covered);
  coverage.changed_by = seq_;
  const std::string scope = coverage_scope(coverage.source.text());
  state_.put(scope, coverage.source.text(), coverage);
  if (scope == fleet_scope) return concern_all();
  workings_.erase(scope);
  Concerned{scope, state_.scope(scope), concerned_}.all();
}

void Projector::take_in(const SettingsRecord& settings) {
  state_.put(fleet_scope, "", settings);
  settings_ = settings_of(state_);
  concern_all();
}

void Projector::take_in(Action& action) { take_in_derived(action_key(action), action); }
void Projector::take_in(Finding& finding) { take_in_derived(finding_key(finding), finding); }

template <class T>
void Projector::take_in_derived(const std::string& key, T& derived) {
  const std::string scope = unit_of(derived.owner).scope;
  const T* open = state_.scope(scope).find<T>(key);
  // After a reset of the clock, the event's data still has the times that it was logged with.
  if (derived.opened_at > trigger_.time) derived.opened_at = open != nullptr ? open->opened_at : trigger_.time;
  if (derived.closed_at > trigger_.time) derived.closed_at = trigger_.time;
  if constexpr (std::is_same_v<T, Action>) {
    if (derived.overdue_at > trigger_.time) derived.overdue_at = trigger_.time;
  }
  derived.opened_by = open != nullptr ? open->opened_by : seq_;
  if (derived.closed_at) {
    state_.erase<T>(scope, key);
  } else {
    state_.put(scope, key, derived);
  }
  Concerned{scope, state_.scope(scope), concerned_}.by(derived);
}

void Projector::concern_all() {
  workings_.clear();
  for (const auto& [name, scope] : state_.scopes()) {
    if (name == fleet_scope || name.starts_with(cluster_scope_prefix)) Concerned{name, scope, concerned_}.all();
  }
}

}  // namespace poolbook
