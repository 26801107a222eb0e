#pragma once

#include <string_view>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "model/change.h"

namespace poolbook {

// Reads a Kubernetes object of either API version. Throws InputError only if it does not say which object it is;
// any other fault is reported in the result's `flaw`.
[[nodiscard]] Version decode_object(Json object, std::string_view source, bool deleted);

// An object that is too large or too deep to log is logged as a stand-in, with the cause in this member.
inline constexpr std::string_view not_recorded_member = "poolbookNotRecorded";

// These read and write the parts of objects that actions repeat.
[[nodiscard]] NodeOwner read_node_owner(Json node);
[[nodiscard]] std::vector<Taint> read_taints(Json node);
[[nodiscard]] std::vector<NodeRef> read_node_refs(Json status);
void write_owner_annotations(JsonWriter& json, const NodeOwner& owner);

}  // namespace poolbook
