#include "projections/engine/engine.h"

#include <fmt/core.h>

#include "projections/engine/apply.h"
#include "projections/engine/catalog.h"
#include "projections/engine/reconcile.h"
#include "projections/forgetting.h"
#include "projections/placement.h"

namespace poolbook {

class Engine::Core {
 public:
  Core(State base, Sequence seq, std::span<const FindingRule* const> finding_rules)
      : world{.state = std::move(base), .finding_rules = finding_rules}, seq_(seq) {
    world.settings = settings_of(world.state);
    for (const auto& [name, scope] : world.state.scopes()) {
      for (const auto& [key, deadline] : scope.all<Deadline>()) deadlines.insert(deadline);
    }
  }

  Output step(const Envelope& envelope, Change& change) {
    const auto may_be_proposed = [&] {
      return class_of(envelope.type) == EventClass::derived && world.trigger.time == envelope.time;
    };
    // Only a rebuild has anything to catch up with. It stops where the writer did, so that each change of the state
    // gets the seq that the writer gave it.
    if (!may_be_proposed()) awaited_ = 0;
    while (awaited_ == 0 && has_work_until(envelope.time)) {
      const std::size_t proposed = reconcile_next().size();
      if (may_be_proposed()) awaited_ = proposed;
    }
    if (awaited_ != 0) --awaited_;
    // What follows from a derived event has the same cause as that event.
    if (!may_be_proposed()) world.trigger = {.time = envelope.time};
    return take_in(envelope, change);
  }

  Output step_to(Timestamp time) {
    awaited_ = 0;
    return run_until(time);
  }

  Output replace_settings(Change settings, Timestamp time) {
    world.trigger = {.time = time};
    return take_in({.seq = seq_, .time = time, .type = EventType::settings_changed}, settings);
  }

  World world;
  std::set<Deadline> deadlines;  // The earliest timer of each owner, as the state holds it too.

 private:
  Output take_in(const Envelope& envelope, Change& change) {
    Placement placement = place(change, world.state);
    world.state.note_changes_at(seq_ = envelope.seq);
    const ClusterId forgotten = cluster_forgotten_by(change, world.state);
    apply_event(envelope, change, world);
    if (!forgotten.empty()) forget(forgotten);
    Output output = run_until(Timestamp::min());
    output.placement = std::move(placement);
    return output;
  }

  void forget(const ClusterId& cluster) {
    const std::string home = cluster_scope(cluster);
    for (const std::string& name : scopes_of(cluster, world.state)) {
      std::vector<std::pair<std::size_t, std::string>> entries;
      world.state.scope(name).for_each(
          [&]<class T>(const std::string& key, const T& /*entry*/) { entries.emplace_back(table_of<T>(), key); });
      for (const auto& [table, key] : entries) world.state.erase(name, table, key);
    }
    const ReconcileKey first{home};
    const ReconcileKey beyond{home + '\0'};
    world.queue.erase(world.queue.lower_bound(first), world.queue.lower_bound(beyond));
    owners_.erase(owners_.lower_bound(first), owners_.lower_bound(beyond));
  }

  // Reconciles until a rule proposes something, or nothing is left to do by `time`.
  Output run_until(Timestamp time) {
    Output output;
    while (awaited_ == 0 && has_work_until(time)) {
      for (Change& change : reconcile_next()) output.proposals.push_back({std::move(change), world.trigger.time});
      awaited_ = output.proposals.size();
    }
    output.changes = world.state.take_journal();
    output.history = std::exchange(world.history, {});
    return output;
  }

  // If the queue is empty, this moves on to the next deadline, provided that it is not after `time`.
  bool has_work_until(Timestamp time) {
    if (!world.queue.empty()) return true;
    if (deadlines.empty() || deadlines.begin()->at > time) return false;
    world.trigger = {.time = deadlines.begin()->at};
    world.queue.try_emplace(deadlines.begin()->key);
    world.state.note_changes_at(seq_.next());
    return true;
  }

  std::vector<Change> reconcile_next() {
    // The entry stays in the queue meanwhile, so that what the first rules change still reaches the later ones.
    const std::optional<ReconcileKey> first = std::exchange(world.changed_pool, {});
    const auto next = first ? world.queue.try_emplace(*first).first : world.queue.begin();
    const auto owner = owners_.try_emplace(next->first).first;
    RuleContext context{world, next->first.scope};
    const bool owner_exists = reconcile(next->first, next->second, owner->second, context);
    set_deadline(next->first, owner->second.timers.earliest());
    if (!owner_exists) owners_.erase(owner);
    world.queue.erase(next);
    return std::move(context.proposals);
  }

  void set_deadline(const ReconcileKey& key, std::optional<Timestamp> time) {
    const std::string entry = fmt::format("{}/{}", static_cast<int>(key.kind), key.name);
    const auto* earlier = world.state.scope(key.scope).find<Deadline>(entry);
    if (earlier != nullptr ? earlier->at == time : !time) return;
    if (earlier != nullptr) deadlines.erase(*earlier);
    if (time) {
      world.state.put(key.scope, entry, *deadlines.insert({*time, key}).first);
    } else {
      world.state.erase<Deadline>(key.scope, entry);
    }
  }

  Sequence seq_;
  std::map<ReconcileKey, OwnerState> owners_;
  std::size_t awaited_ = 0;  // How many of the last proposals have yet to come back as events.
};

Engine::Engine(State base, Sequence seq) : Engine(std::move(base), seq, all_finding_rules()) {}

Engine::Engine(State base, Sequence seq, std::span<const FindingRule* const> finding_rules)
    : core_(std::make_unique<Core>(std::move(base), seq, finding_rules)) {}

Engine::~Engine() = default;

Output Engine::step(const Envelope& envelope, Change& change) { return core_->step(envelope, change); }

Output Engine::step_to(Timestamp time) { return core_->step_to(time); }

Output Engine::replace_settings(SettingsRecord settings, Timestamp time) {
  return core_->replace_settings(std::move(settings), time);
}

std::optional<Timestamp> Engine::next_deadline() const {
  return core_->deadlines.empty() ? std::nullopt : std::optional{core_->deadlines.begin()->at};
}

const State& Engine::state() const { return core_->world.state; }

std::size_t Engine::work_done() const { return core_->world.work_done; }

}  // namespace poolbook
