#include "audit/exports/value_differences.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "codec/fields.h"
#include "codec/json_writer.h"

namespace poolbook {
namespace {

using ValueParts = std::map<std::string, Json>;  // By the step that leads to each.

std::string name_of_list_entry(Json entry) {
  for (const std::string_view key : {"name", "path", "key"}) {
    if (!entry[key].text().empty()) return entry[key].string();
  }
  // A health check has one condition for Ready=False and another for Ready=Unknown.
  const bool is_condition = entry["type"].is_string() && entry["status"].is_string();
  return is_condition ? fmt::format("{}={}", entry["type"].text(), entry["status"].text()) : "";
}

// Returns nothing for a value that cannot be taken apart.
std::optional<ValueParts> parts_of_value(Json value) {
  if (value && !value.is_object() && !value.is_array()) return std::nullopt;
  ValueParts parts;
  for (const auto& [key, member] : value.members()) parts.emplace(pointer_token(key), member);
  for (const Json entry : value.items()) {
    const std::string token = entry_token(entry);
    if (token.empty() || !parts.emplace(token, entry).second) return std::nullopt;
  }
  return parts;
}

std::string json_unless_empty(Json value) {
  const std::string json = value ? value.dump() : "";
  return json == "[]" || json == R"("")" ? "" : json;
}

bool is_same_duration(Json one, Json other) {
  const std::optional<Duration> duration = parse_duration(one.text());
  return duration && duration == parse_duration(other.text());
}

std::vector<std::string> names_in_order(Json list, const ValueParts& among) {
  std::vector<std::string> names;
  for (const Json entry : list.items()) {
    if (among.contains(entry_token(entry))) names.push_back(name_of_list_entry(entry));
  }
  return names;
}

void add_value_differences(Json before, Json after, const std::string& path, bool is_entry,
                           std::vector<ValueDifference>& found) {
  std::optional<ValueParts> earlier = parts_of_value(before);
  std::optional<ValueParts> later = parts_of_value(after);
  const bool is_of_entry = is_entry && (!before || !after);
  if (!earlier || !later || is_of_entry) {
    ValueDifference difference{path, json_unless_empty(before), json_unless_empty(after), is_of_entry};
    if (difference.before != difference.after && !is_same_duration(before, after))
      found.push_back(std::move(difference));
    return;
  }
  // Order can matter: the topology controller upgrades MachineDeployments in the order of their list.
  const std::vector<std::string> old_order = names_in_order(before, *later);
  const std::vector<std::string> new_order = names_in_order(after, *earlier);
  if (old_order != new_order)
    found.push_back({.path = path, .before = to_json(old_order), .after = to_json(new_order), .is_of_order = true});
  for (const auto& [token, part] : *earlier) later->try_emplace(token);
  for (const auto& [token, part] : *later)
    add_value_differences((*earlier)[token], part, path + token, before.is_array() || after.is_array(), found);
}

}  // namespace

std::string entry_token(Json entry) {
  const std::string name = name_of_list_entry(entry);
  return name.empty() ? "" : pointer_token('[' + name + ']');
}

std::vector<ValueDifference> value_differences(Json before, Json after, const std::string& path) {
  std::vector<ValueDifference> found;
  add_value_differences(before, after, path, false, found);
  return found;
}

}  // namespace poolbook
