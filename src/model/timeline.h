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
  std::string id;  // Of an action or a finding.
  std::optional<Severity> severity;
  Count count = 1;  // How many it stands for.
};

[[nodiscard]] std::string_view name_of(TimelineMark::Kind kind);

// Whether the item tells of a change that somebody made to a pool itself.
[[nodiscard]] bool is_change_of_pool(const HistoryItem& item);

// Such a change, or a cloud event.
[[nodiscard]] TimelineMark mark_of(const HistoryItem& item);
[[nodiscard]] TimelineMark mark_of(const Operation& operation);
[[nodiscard]] TimelineMark mark_of(const Action& action);
[[nodiscard]] TimelineMark mark_of(const Finding& finding);

}  // namespace poolbook
