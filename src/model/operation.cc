#include "model/operation.h"

#include <fmt/format.h>

#include <array>

namespace poolbook {

HistoryItem change_behind(const Operation& operation) {
  using enum HistoryType;
  const HistoryType type =
      std::array{replicas_changed, version_changed, template_changed}.at(static_cast<std::size_t>(operation.type));
  const std::string what = type == template_changed
                               ? fields_in_words(operation.fields, operation.old_value, operation.new_value)
                               : fmt::format("{} from {} to {}", type == version_changed ? "version" : "replicas",
                                             operation.old_value.in_words(), operation.new_value.in_words());
  return {.seq = operation.asked_by != Sequence{} ? operation.asked_by : operation.opened_by,
          .time = operation.opened_at,
          .type = type,
          .subject = operation.pool,
          .summary = fmt::format("{} {} changed {}", operation.pool.kind, operation.pool.name, what),
          .old_value = operation.old_value,
          .new_value = operation.new_value,
          .found_after = operation.found_after,
          .pool = operation.pool.pool_id(),
          .fields = type == template_changed ? operation.fields : std::vector<std::string>{}};
}

std::string fields_in_words(const std::vector<std::string>& fields, const FieldValue& before, const FieldValue& after) {
  constexpr std::size_t most_named = 4;
  std::string words = dotted_path(fields.at(0));
  if (!before.text.starts_with(digest_prefix) && !after.text.starts_with(digest_prefix))
    words += fmt::format(" from {} to {}", before.in_words(), after.in_words());
  for (std::size_t i = 1; i < std::min(fields.size(), most_named); ++i) words += ", and " + dotted_path(fields[i]);
  return fields.size() > most_named ? fmt::format("{}, and {} more", words, fields.size() - most_named) : words;
}

std::string_view name_of(Straggler::Reason reason) {
  return std::array{"NoNode", "OtherVersion", "NotReady", "Outdated", "Deleting"}.at(static_cast<std::size_t>(reason));
}

std::string_view name_of(Operation::Type type) {
  return std::array{"scale", "upgrade", "rollout"}.at(static_cast<std::size_t>(type));
}

std::string_view name_of(Operation::State state) {
  return std::array{"running", "converged", "superseded", "abandoned"}.at(static_cast<std::size_t>(state));
}

}  // namespace poolbook
