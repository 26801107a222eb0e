#include "service/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "codec/changes.h"
#include "model/errors.h"
#include "projections/projector.h"
#include "service/attribution.h"
#include "service/cloud_history.h"
#include "service/derived_book.h"
#include "service/event_query.h"
#include "service/moment.h"
#include "store/event_index.h"

namespace poolbook {
namespace {

constexpr std::size_t max_replay_items = 250'000;

void check_length(std::size_t items) {
  if (items > max_replay_items) {
    throw LimitError(
        fmt::format("the replay has more than {} items: give a pool or a shorter window", max_replay_items));
  }
}

class Replayer {
 public:
  Replayer(const StoreReading& reading, const ReplayRequest& request)
      : request_(request),
        seq_(last_event_before(reading, request.window.from)),
        projector_(load_base(reading, seq_), seq_),
        recorded_(request.pool, projector_.state()),
        replayed_(recorded_),
        result_{.window = request.window} {
    const auto* settings = projector_.state().scope(fleet_scope).find<SettingsRecord>();
    if (settings == nullptr) return;
    result_.recorded_rules_versions.insert(settings->rules_version);
    if (!request.settings.empty())
      step({.seq = seq_, .time = request.window.from, .type = EventType::settings_changed}, *settings);
  }

  void take(const Event& event) {
    if (request_.visible.includes(event.envelope.ns)) ++result_.events;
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
    result_.actions = replayed_.actions.items();
    // The rules revise an open action without an event.
    for (Action& action : result_.actions) {
      const auto* open = projector_.state().scope(unit_of(action.owner).scope).find<Action>(action_key(action));
      if (open != nullptr && !action.closed_at) action = *open;
    }
    result_.findings = replayed_.findings.items();
    // Those that were open at the start are in both books.
    std::erase_if(result_.actions, [&](const Action& action) { return !request_.visible.includes(action.owner.ns); });
    std::erase_if(result_.findings,
                  [&](const Finding& finding) { return !request_.visible.includes(finding.owner.ns); });
    result_.action_changes = replayed_.actions.against(recorded_.actions);
    result_.finding_changes = replayed_.findings.against(recorded_.findings);
    return std::move(result_);
  }

 private:
  void note_recorded(const Event& event) { note_if_visible(recorded_, decode_change(event)); }

  void note_if_visible(DerivedBooks& books, const Change& change) const {
    const auto* action = std::get_if<Action>(&change);
    if (request_.visible.includes(action != nullptr ? action->owner.ns : std::get<Finding>(change).owner.ns))
      books.note(change);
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
    projector_.apply({.seq = seq_, .time = time, .type = event_type_of(proposal)}, proposal);
    note_if_visible(replayed_, proposal);
  }

  void collect() {
    (void)projector_.take_journal();
    for (auto& [known_at, item] : projector_.take_history()) {
      if (request_.window.contains(item.time) && request_.visible.includes(item.subject.ns) &&
          (request_.pool.empty() || item.pool == request_.pool))
        result_.timeline.push_back({.item = std::move(item)});
    }
    check_length(result_.timeline.size() + replayed_.actions.items().size() + replayed_.findings.items().size());
  }

  const ReplayRequest& request_;
  Sequence seq_;
  Projector projector_;
  DerivedBooks recorded_;
  DerivedBooks replayed_;
  Replay result_;
  const Projector::Emit emit_ = [this](Change proposal, Timestamp time) { derive(std::move(proposal), time); };
};

// Evidence joins a replay as it joins history: all that the store holds now, whenever it came.
void add_evidence(const StoreReading& reading, const ReplayRequest& request, Replay& replay) {
  if (request.visible.is_whole()) {
    for (HistoryItem& item : read_cloud_items(reading, request.pool, request.window, max_replay_items + 1))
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

Replay replay(const StoreReading& reading, ReplayRequest request) {
  reading.refuse_pruned(request.window);
  request.window = reading.unpruned(request.window);
  check_settings(request.settings, SettingsUse::what_if);
  check_pool_is_known(reading, request.pool);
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
