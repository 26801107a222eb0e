#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/action.h"

namespace poolbook {

enum class Severity { info, warning, critical };

[[nodiscard]] constexpr std::string_view name_of(Severity severity) {
  if (severity == Severity::info) return "info";
  return severity == Severity::warning ? "warning" : "critical";
}

// A pattern over time that a person should look at.
struct Finding {
  std::string id;
  std::string type;
  Severity severity = Severity::warning;
  Subject subject;
  PoolId pool;           // Empty if the subject is in no pool.
  Subject owner;         // The pool, health check, cluster or source whose rules found it.
  std::string occasion;  // Tells apart the open findings of one type about one subject. Most leave it empty.
  std::string summary;
  std::vector<Sequence> evidence;
  Timestamp opened_at;
  std::optional<Timestamp> closed_at;
  Sequence opened_by;  // The `finding.opened` event, which orders findings. The engine sets it.
  bool operator==(const Finding&) const = default;
};

}  // namespace poolbook
