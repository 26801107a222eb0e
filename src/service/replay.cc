#include "service/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "codec/changes.h"
#include "model/errors.h"
#include "projections/actions/ledger.h"
#include "projections/projector.h"
#include "service/attribution.h"
#include "service/cloud_history.h"
#include "service/event_query.h"
#include "service/moment.h"
#include "store/event_index.h"

namespace poolbook {
namespace {

constexpr std::size_t max_replay_items = 250'000;

std::string need_of(const Action& action) {
  return fmt::format("{}/{}/{}", action.target.ns, action.target.cluster, action_key(action));
}

void check_length(std::size_t items) {
  if (items > max_replay_items) {
    throw LimitError(fmt::format("the replay has more than {} items: give a pool or a shorter window", max_replay_items));
  }
}

// Not the sequences: a store made from an export numbers its events anew.
bool same_story(const Action& a, const Action& b) {
  const auto story = [](const Action& action) {
    return std::tie(action.id, action.reason, action.opened_at, action.overdue_at, action.closed_at, action.state);
  };
  return story(a) == story(b);
}

// Folds the events of actions into the actions as they last stood.
class ActionBook {
 public:
  explicit ActionBook(std::string pool) : pool_(std::move(pool)) {}

  void note(const Action& action) {
    if (!pool_.empty() && action.pool != pool_) return;
    const auto [open, is_new] = open_.try_emplace(need_of(action) + action.id, actions_.size());
    (is_new ? actions_.emplace_back() : actions_[open->second]) = action;
    if (action.closed_at) open_.erase(open);
  }

  [[nodiscard]] const std::vector<Action>& actions() const { return actions_; }

 private:
  std::string pool_;
  std::vector<Action> actions_;
  std::map<std::string, std::size_t> open_;
};

class Replayer {
 public:
  Replayer(const StoreReading& reading, const ReplayRequest& request)
      : request_(request),
        seq_(last_event_before(reading, request.window.from)),
        projector_(load_base(reading, seq_), seq_),
        recorded_(request.pool),
        replayed_(request.pool),
        result_{.window = request.window} {
    std::map<Sequence, const Action*> standing;
    for (const auto& [name, scope] : projector_.state().scopes()) {
      for (const auto& [key, action] : scope.all<Action>()) standing.emplace(action.opened_by, &action);
    }
    for (const auto& [opened_by, action] : standing) {
      recorded_.note(*action);
      replayed_.note(*action);
    }
    if (const auto* settings = projector_.state().scope(fleet_scope).find<SettingsRecord>()) {
      step({.seq = seq_, .time = request.window.from, .type = EventType::settings_changed}, *settings);
    }
  }

  void take(const Event& event) {
    ++result_.events;
    if (class_of(event.envelope.type) != EventClass::derived) return step(event.envelope, decode_change(event));
    if (!request_.record) note_recorded(event);
  }

  Replay finish(Timestamp clock) {
    projector_.advance(std::min(clock, request_.window.to - Duration{1}), emit_);
    collect();
    if (request_.record) {
      for (const Event& event : *request_.record) {
        if (request_.window.contains(event.envelope.time)) note_recorded(event);
      }
    }
    result_.actions = replayed_.actions();
    result_.action_changes = compare(recorded_.actions(), replayed_.actions(), need_of, same_story);
    return std::move(result_);
  }

 private:
  void note_recorded(const Event& event) {
    const Change change = decode_change(event);
    if (const auto* action = std::get_if<Action>(&change)) recorded_.note(*action);
  }

  void step(const Envelope& envelope, Change change) {
    if (auto* settings = std::get_if<SettingsRecord>(&change)) {
      result_.recorded_rules_versions.insert(settings->rules_version);
      settings->values = merged_settings(settings->values, request_.settings);
    }
    projector_.advance(envelope.time, emit_);
    seq_ = envelope.seq;
    projector_.apply(envelope, change);
    projector_.settle(emit_);
    collect();
  }

  void derive(Change proposal, Timestamp time) {
    const auto& action = std::get<Action>(proposal);
    projector_.apply({.seq = seq_, .time = time, .type = event_type_of(action.state)}, proposal);
    replayed_.note(action);
  }

  void collect() {
    (void)projector_.take_journal();
    for (auto& [known_at, item] : projector_.take_history()) {
      if (request_.window.contains(item.time) && (request_.pool.empty() || item.pool == request_.pool))
        result_.timeline.push_back({.item = std::move(item)});
    }
    check_length(result_.timeline.size() + replayed_.actions().size());
  }

  const ReplayRequest& request_;
  Sequence seq_;
  Projector projector_;
  ActionBook recorded_;
  ActionBook replayed_;
  Replay result_;
  const Projector::Emit emit_ = [this](Change proposal, Timestamp time) { derive(std::move(proposal), time); };
};

// Evidence joins a replay as it joins history: all that the store holds now, whenever it came.
void add_evidence(const StoreReading& reading, const ReplayRequest& request, Replay& replay) {
  for (HistoryItem& item : read_cloud_items(reading, request.pool, request.window, max_replay_items + 1)) {
    replay.timeline.push_back({.item = std::move(item)});
  }
  check_length(replay.timeline.size());
  std::ranges::stable_sort(replay.timeline, {}, [](const AttributedItem& told) { return told.item.time; });
  Attribution attribution{reading};
  for (auto& [item, actor] : replay.timeline) actor = attribution.actor_of(item);
  const auto note_closer = [&](const Action& action) {
    if (action.closed_at) replay.closers.try_emplace({action.id, *action.closed_at}, *attribution.closer_of(action));
  };
  std::ranges::for_each(replay.actions, note_closer);
  if (request.record) return;  // Its sequences are those of another log.
  std::ranges::for_each(replay.action_changes.removed, note_closer);
  for (const auto& move : replay.action_changes.moved) note_closer(move.recorded);
}

}  // namespace

std::optional<Actor> Replay::closer_of(const Action& action) const {
  if (!action.closed_at) return std::nullopt;
  const auto found = closers.find({action.id, *action.closed_at});
  return found != closers.end() ? found->second : Actor{};
}

Replay replay(const StoreReading& reading, const ReplayRequest& request) {
  check_settings(request.settings, SettingsUse::what_if);
  if (!request.pool.empty() &&
      !version_until(reading, cluster_api_id("MachinePool", QualifiedName::parse(request.pool)), reading.head().seq)) {
    throw NotFoundError(fmt::format("the log holds no MachinePool {}", request.pool));
  }
  if (request.window.from > reading.head().clock || request.window.from == request.window.to)
    return {.window = request.window};
  Replayer replayer{reading, request};
  for_each_event(reading, {.window = request.window}, false, [&](const Event& event) {
    replayer.take(event);
    return true;
  });
  Replay result = replayer.finish(reading.head().clock);
  add_evidence(reading, request, result);
  return result;
}

}  // namespace poolbook
