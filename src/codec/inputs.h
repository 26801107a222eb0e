#pragma once

// Turns what a source has read into inputs for the writer. This is most of the work of ingest, and needs no lock.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/submission.h"

namespace poolbook {

// Returns whether this is Karpenter's NodePool or NodeClaim.
[[nodiscard]] bool is_karpenter_kind(std::string_view group, std::string_view kind);

// Returns whether a kind is logged: those two, Nodes, Events, and Cluster API's kinds except for bootstrap configs.
[[nodiscard]] bool is_recorded_kind(std::string_view group, std::string_view kind);

// Makes an input of any type. `envelope` needs `type`, `source` and, unless it is from a live source, `time` and
// `occurred_at`. Returns nothing for an object of a kind, or an audit entry, that is not recorded. Throws InputError if
// `json` is not JSON, is too large, or does not say which object it is. An object that is otherwise malformed gives an
// input with no facts.
[[nodiscard]] std::optional<Input> make_input(Envelope envelope, std::string_view json, Arrival arrival);

// Returns one of poolbook's own records, which the writer dates.
[[nodiscard]] Input own_input(EventType type, std::string_view json, std::string ns = {});

// Returns the record that a live source has caught up.
[[nodiscard]] Input source_covered(std::string_view source);

// Returns the record that a live source cannot be followed or has not been listed. Submit it before a source's first
// list. `last_heard` dates the gap if the gap began before it was noticed.
[[nodiscard]] Input source_lost(std::string_view source, std::string reason, std::optional<Timestamp> last_heard = {});

// One description of AWS Auto Scaling groups.
struct GroupListing {
  std::string account;  // Empty where it is not known.
  std::string region;
  std::optional<Timestamp> time;         // Unset for just now.
  bool complete = true;                  // Whether a group that is absent is gone.
  std::vector<std::string_view> groups;  // JSON, as the AWS CLI prints it.
};

// Returns an input for each group, and a CompleteList if the listing is complete. Throws InputError.
[[nodiscard]] std::vector<Item> make_items(const GroupListing& listing);

}  // namespace poolbook
