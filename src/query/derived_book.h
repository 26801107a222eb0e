#pragma once

// Actions and findings, as a replay compares them.

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "projections/engine/action_ledger.h"
#include "projections/engine/finding_ledger.h"
#include "query/comparison.h"

namespace poolbook {

// What an item is about, whenever it opened.
inline std::string need_of(const Action& action) { return key_of(action.owner).scope + '/' + action_key(action); }
inline std::string need_of(const Finding& finding) { return key_of(finding.owner).scope + '/' + finding_key(finding); }

// Not the sequences: a store made from an export numbers its events anew.
inline auto story_of(const Action& action) {
  return std::tie(action.id, action.reason, action.opened_at, action.overdue_at, action.closed_at, action.state);
}
inline auto story_of(const Finding& finding) {
  return std::tie(finding.id, finding.severity, finding.opened_at, finding.closed_at);
}

// Says which actions and findings belong in a book.
using DerivedFilter = std::function<bool(const Subject& owner, const PoolId& pool)>;

// Folds the events of actions, or of findings, into the items as they last stood.
template <class T>
class DerivedBook {
 public:
  // Starts with those that are open in `base`.
  DerivedBook(const State& base, DerivedFilter wanted) : wanted_(std::move(wanted)) {
    std::map<Sequence, const T*> standing;
    for (const auto& [name, scope] : base.scopes()) {
      for (const auto& [key, item] : scope.template all<T>()) standing.emplace(item.opened_by, &item);
    }
    for (const auto& [opened_by, item] : standing) note(*item);
  }

  // Returns whether it belongs in this book.
  bool note(const Change& change) {
    const T* item = std::get_if<T>(&change);
    return item != nullptr && note(*item);
  }

  // Forgets those that have closed, as if they had never been.
  void drop_closed() {
    open_.clear();
    for (const T& item : std::exchange(items_, {})) {
      if (!item.closed_at) note(item);
    }
  }

  [[nodiscard]] const std::vector<T>& items() const { return items_; }

  [[nodiscard]] Comparison<T> against(const DerivedBook& record) const {
    return compare(
        record.items_, items_, [](const T& item) { return need_of(item); },
        [](const T& a, const T& b) { return story_of(a) == story_of(b); });
  }

 private:
  bool note(const T& item) {
    if (!wanted_(item.owner, item.pool)) return false;
    const auto [open, is_new] = open_.try_emplace(need_of(item) + item.id, items_.size());
    (is_new ? items_.emplace_back() : items_[open->second]) = item;
    if (item.closed_at) open_.erase(open);
    return true;
  }

  DerivedFilter wanted_;
  std::vector<T> items_;
  std::map<std::string, std::size_t> open_;
};

struct DerivedBooks {
  DerivedBooks(const State& base, const DerivedFilter& wanted) : actions(base, wanted), findings(base, wanted) {}

  bool note(const Change& change) { return actions.note(change) || findings.note(change); }

  DerivedBook<Action> actions;
  DerivedBook<Finding> findings;
};

}  // namespace poolbook
