#include "projections/actions/ledger.h"

#include <fmt/core.h>

#include <map>

#include "model/digest.h"

namespace poolbook {
namespace {

constexpr std::size_t id_bytes = 12;

// Two pools that list one Node want different patches.
std::string_view variant_of(const Action& action) {
  return action.remedy.node_patch ? action.owner.name : std::string_view{};
}

void close(Action action, Action::State state, Turn& turn) {
  action.state = state;
  action.closed_at = turn.view.now;
  action.closing_cause = turn.cause();
  turn.propose(std::move(action));
}

// An action keeps its reason and its grace, but what it would write moves with the world. This is rule memory, and
// no event: the action's next event carries it.
void revise(const std::string& key, const Action& action, const Action& due, Turn& turn) {
  const std::string& message = due.reason == action.reason ? due.message : action.message;
  if (due.remedy == action.remedy && message == action.message) return;
  Action revised = action;
  revised.message = message;
  revised.remedy = due.remedy;
  turn.remember(key, std::move(revised));
}

void follow_grace(const Action& action, Turn& turn) {
  if (action.state == Action::State::overdue) return;
  const Timestamp deadline = action.opened_at + turn.view.settings.overdue_after(action.type);
  turn.wake_at(deadline);
  if (turn.view.now < deadline) return;
  Action overdue = action;
  overdue.state = Action::State::overdue;
  overdue.overdue_at = turn.view.now;
  turn.propose(std::move(overdue));
}

}  // namespace

std::string action_key(const Action& action) {
  return fmt::format("{}/{}/{}/{}", action.type, variant_of(action), action.target.name, action.target.uid);
}

std::string derived_id(std::string_view type, const Subject& subject, Timestamp opened_at, std::string_view variant) {
  // A manifest has no uid.
  const std::string identity =
      subject.uid.empty() ? fmt::format("{}/{}/{}", subject.ns, subject.cluster, subject.name) : subject.uid;
  const Digest digest = digest_of_parts({type, identity, format_time(opened_at), variant});
  return to_hex(bytes_of(digest).substr(0, id_bytes));
}

bool is_former_owner(const Subject& owner, std::string_view kind, const std::string& name, const Meta* current) {
  return owner.kind == kind && owner.name == name && (current == nullptr || current->uid != owner.uid);
}

void reconcile_actions(std::string_view type, const Subject& owner, std::vector<Need> needs,
                       const std::function<Fate(const Action&)>& fate, Turn& turn) {
  const Table<Action>& open = turn.view.scope.all<Action>();
  std::map<std::string, Action> still_due;
  std::vector<Action> newly_due;
  for (Need& need : needs) {
    Action action{.type = std::string{type},
                  .target = std::move(need.target),
                  .pool = turn.view.pool_id(need.pool),
                  .owner = owner,
                  .reason = std::move(need.reason),
                  .message = std::move(need.message),
                  .remedy = std::move(need.remedy),
                  .cause = turn.cause_or(need.cause),
                  .opened_at = turn.view.now};
    if (std::string key = action_key(action); open.contains(key)) {
      still_due.emplace(std::move(key), std::move(action));
    } else {
      newly_due.push_back(std::move(action));
    }
  }
  for (const auto& [key, action] : entries_under(open, std::string{type})) {
    if (action.owner != owner) continue;
    if (const auto due = still_due.find(key); due != still_due.end()) {
      revise(key, action, due->second, turn);
      follow_grace(action, turn);
    } else if (const Fate found = fate(action); found != Fate::unknown) {
      close(action, found == Fate::done ? Action::State::done : Action::State::lapsed, turn);
    }
  }
  for (Action& action : newly_due) {
    action.id = derived_id(type, action.target, action.opened_at, variant_of(action));
    turn.propose(std::move(action));
  }
}

void lapse_orphaned_actions(std::string_view kind, const std::string& name, const Meta* current, Turn& turn) {
  for (const auto& [key, action] : turn.view.scope.all<Action>()) {
    if (is_former_owner(action.owner, kind, name, current)) close(action, Action::State::lapsed, turn);
  }
}

}  // namespace poolbook
