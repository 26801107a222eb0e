#include "codec/field_changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/placeholder.h"

namespace poolbook {
namespace {

constexpr std::array<std::string_view, 4> bookkeeping_fields{
    "metadata.resourceVersion", "metadata.generation", "metadata.managedFields",
    "metadata.annotations[kubectl.kubernetes.io/last-applied-configuration]"};

void collect_leaves(Json value, const std::string& path, std::string FieldChange::* side,
                    std::map<std::string, FieldChange>& leaves) {
  if (!value || std::ranges::find(bookkeeping_fields, path) != bookkeeping_fields.end()) return;
  if (value.is_object()) {
    for (const auto& [key, member] : value.members()) collect_leaves(member, path_of_member(path, key), side, leaves);
  } else if (value.is_array() && path.ends_with(".conditions")) {
    for (const Json each : value.items())
      collect_leaves(each, fmt::format("{}[{}]", path, each["type"].text()), side, leaves);
  } else {
    leaves[path].*side = value.dump();
  }
}

}  // namespace

std::string path_of_member(const std::string& parent, std::string_view key) {
  if (key.find_first_of("./[]") != std::string_view::npos) return fmt::format("{}[{}]", parent, key);
  return fmt::format("{}{}{}", parent, parent.empty() ? "" : ".", key);
}

bool has_same_generation(Json before, Json after) {
  const std::optional<std::int64_t> generation = before["metadata"]["generation"].integer();
  return generation && generation == after["metadata"]["generation"].integer();
}

std::vector<FieldChange> field_changes(Json before, Json after) {
  std::map<std::string, FieldChange> leaves;
  collect_leaves(before, "", &FieldChange::old_json, leaves);
  collect_leaves(after, "", &FieldChange::new_json, leaves);
  const bool is_same_spec = has_same_generation(before, after);
  std::vector<FieldChange> changes;
  for (auto& [path, leaf] : leaves) {
    if (is_same_spec && path.starts_with("spec") && !are_redacted_alike(leaf.old_json, leaf.new_json)) continue;
    leaf.field = path;
    if (leaf.old_json != leaf.new_json) changes.push_back(std::move(leaf));
  }
  return changes;
}

}  // namespace poolbook
