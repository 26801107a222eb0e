#include "model/facts.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace poolbook {
namespace {

std::optional<Count> parse_count(std::string_view text) {
  std::int32_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{} || end != text.end() || count < 0) return std::nullopt;
  return count;
}

}  // namespace

const Condition* find_condition(const std::vector<Condition>& conditions, std::string_view type) {
  const auto found = std::ranges::find(conditions, type, &Condition::type);
  return found == conditions.end() ? nullptr : &*found;
}

std::string_view name_of(RemovalStage stage) {
  static constexpr std::array names{"",
                                    "preDrainHook",
                                    "drain",
                                    "volumeDetach",
                                    "preTerminateHook",
                                    "infrastructureDeletion",
                                    "bootstrapDeletion",
                                    "nodeDeletion"};
  return names.at(static_cast<std::size_t>(stage));
}

std::string value_of(const FieldValues& fields, std::string_view field) {
  const auto found = fields.find(field);
  return found == fields.end() ? "" : found->second;
}

std::vector<std::string> differing_fields(const FieldValues& one, const FieldValues& other) {
  FieldValues differing;
  std::ranges::set_symmetric_difference(one, other, std::inserter(differing, differing.end()));
  std::vector<std::string> fields;
  fields.reserve(differing.size());
  for (const auto& [field, value] : differing) fields.push_back(field);
  return fields;
}

std::optional<UnhealthyLimit> parse_unhealthy_limit(std::string_view text) {
  const bool is_percentage = text.ends_with('%');
  std::optional<Count> min = 0;
  std::optional<Count> max;
  if (const std::size_t dash = text.find('-'); text.starts_with('[') && text.ends_with(']') && dash != text.npos) {
    min = parse_count(text.substr(1, dash - 1));
    max = parse_count(text.substr(dash + 1, text.size() - dash - 2));
  } else {
    max = parse_count(text.substr(0, text.size() - (is_percentage ? 1 : 0)));
  }
  if (!min || !max || *max < *min) return std::nullopt;
  return UnhealthyLimit{.spec = std::string{text}, .min = *min, .max = *max, .is_percentage = is_percentage};
}

}  // namespace poolbook
