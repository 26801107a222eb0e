#pragma once

#include <map>
#include <string>
#include <utility>

#include "projections/view.h"
#include "query/derived_book.h"

namespace poolbook {

// A what-if starts from a state that the recorded settings made. What that holds only by their thresholds is taken out
// of it, for the rules to judge afresh.
class CarriedItems {
 public:
  // Changes `base`, the state at `start`, for a what-if with the settings `changes`.
  CarriedItems(State& base, const Labels& changes, Timestamp start) {
    const auto* record = base.scope(fleet_scope).find<SettingsRecord>();
    if (changes.empty() || record == nullptr) return;
    const Settings settings{merged_settings(record->values, changes)};
    for (const auto& [name, scope] : base.scopes()) {
      for (auto [key, action] : Table<Action>{scope.all<Action>()}) {
        if (!action.overdue_at || action.opened_at + settings.overdue_after(action.type) < start) continue;
        action.state = Action::State::open;
        action.overdue_at.reset();
        base.put(name, key, std::move(action));
      }
      for (const auto& [key, finding] : Table<Finding>{scope.all<Finding>()}) {
        const std::string prefix = "findings." + finding.type + '.';
        const auto setting = changes.lower_bound(prefix);
        if (setting == changes.end() || !setting->first.starts_with(prefix)) continue;
        withdrawn_.emplace(need_of(finding), finding);
        base.erase<Finding>(name, key);
      }
    }
  }

  // If the rules raise a withdrawn finding again at once, it is the same one. Returns whether `proposal` was that.
  bool restore(Change& proposal) {
    auto* finding = std::get_if<Finding>(&proposal);
    if (finding == nullptr || finding->closed_at) return false;
    auto withdrawn = withdrawn_.extract(need_of(*finding));
    if (withdrawn) *finding = std::move(withdrawn.mapped());
    return !withdrawn.empty();
  }

 private:
  std::map<std::string, Finding> withdrawn_;
};

}  // namespace poolbook
