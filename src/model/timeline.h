#pragma once

// What is drawn on a pool's axis of time, beside its Nodes.

#include <optional>
#include <string>
#include <string_view>

#include "model/finding.h"
#include "model/operation.h"

namespace poolbook {

struct TimelineMark {
  enum class Kind { change, operation, action, finding, cloud, gap };  // The values are stored.

  Kind kind = Kind::change;
  std::string type;
  Timestamp from;
  std::optional<Timestamp> to;  // Unset for an instant, and while it is open.
  bool open = false;
  std::string summary;
  Sequence seq;    // The event to look at, or zero.
  std::string id;  // The id of the action or the finding.
  std::optional<Severity> severity;
  Count count = 1;  // The number of marks that were merged into this one.
};

[[nodiscard]] std::string_view name_of(TimelineMark::Kind kind);

// Returns whether the item reports a change that somebody made to a pool itself.
[[nodiscard]] bool is_change_of_pool(const HistoryItem& item);

// The item must be such a change, or a cloud event.
[[nodiscard]] TimelineMark mark_of(const HistoryItem& item);
[[nodiscard]] TimelineMark mark_of(const Operation& operation);
[[nodiscard]] TimelineMark mark_of(const Action& action);
[[nodiscard]] TimelineMark mark_of(const Finding& finding);

}  // namespace poolbook
