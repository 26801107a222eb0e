#include "audit/exports/defaults.h"

#include <algorithm>

#include "codec/fields.h"
#include "model/edit.h"
#include "model/errors.h"

namespace poolbook {
namespace {

// A member of `fieldsV1` is `f:` and a field's name, or `k:` and the JSON of the fields that identify a list's entry.
std::string token_of_held(std::string_view key) try {
  if (key.starts_with("f:")) return pointer_token(key.substr(2));
  return key.starts_with("k:") ? entry_token(JsonDocument{key.substr(2)}.root()) : "";
} catch (const InputError&) {
  return "";
}

bool holds_path(Json held, std::string_view path) {
  const auto members = held.members();
  if (path.empty() || members.empty()) return true;
  return std::ranges::any_of(members, [&](const auto& member) {
    const std::string token = token_of_held(member.first);
    if (token.empty()) return member.first != ".";  // It cannot be read, so it may be this one.
    return is_within(path, token) && holds_path(member.second, path.substr(token.size()));
  });
}

}  // namespace

bool looks_like_default(const ValueDifference& difference, Json object) {
  if (is_within(difference.path, "/spec/controlPlaneEndpoint"))
    return difference.before.empty() || difference.before == "0";
  const std::vector<Json> managers = object["metadata"]["managedFields"].items();
  if (!difference.before.empty() || managers.empty()) return false;

  const auto is_of_status = [](Json entry) { return entry["subresource"].text() == "status"; };
  // The controller of a hosted control plane writes what it has made in the cloud, such as a network, into the spec.
  const bool is_hosted = is_control_plane_kind(object["kind"].text()) && !object["spec"]["machineTemplate"];
  const auto is_own_controller = [&](Json entry) {
    return is_hosted && std::ranges::any_of(managers, [&](Json other) {
             return is_of_status(other) && other["manager"].text() == entry["manager"].text();
           });
  };
  return std::ranges::none_of(managers, [&](Json entry) {
    if (is_of_status(entry) || is_own_controller(entry)) return false;
    // A client of another API version may hold the field under another name.
    return entry["apiVersion"].text() != object["apiVersion"].text() || holds_path(entry["fieldsV1"], difference.path);
  });
}

}  // namespace poolbook
