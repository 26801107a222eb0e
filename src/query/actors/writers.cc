#include "query/actors/writers.h"

#include <algorithm>

#include "query/actors/actors.h"

namespace poolbook {
namespace {

constexpr std::chrono::seconds stamp_precision{1};
constexpr std::chrono::minutes longest_request{1};  // The API server's default time-out.

using Writes = std::vector<const Write*>;

// Narrows `items` to those that `is_better` accepts, if there are any.
template <class T>
void prefer(std::vector<T>& items, const auto& is_better) {
  if (std::ranges::any_of(items, is_better)) std::erase_if(items, [&](const T& item) { return !is_better(item); });
}

// Whoever changes a field takes it from its owners, so a timeless entry that holds all of a changed field changed it.
// An entry's time does not move twice within one second.
std::vector<FieldOwner> changing_owners(const Edit& edit) {
  const auto shows_it = [](const FieldOwner& owner) { return owner.time ? owner.renewed : owner.holds_whole; };
  std::vector<FieldOwner> owners = edit.owners;
  std::erase_if(owners, [&](const FieldOwner& owner) {
    const bool is_recent = owner.holds_whole && owner.time >= edit.seen_at - stamp_precision - largest_clock_skew;
    const bool is_nobody =
        owner.manager.empty() || owner.manager == "ancient-changes" || owner.manager == "before-first-apply";
    return is_nobody || !(shows_it(owner) || is_recent);
  });
  prefer(owners, shows_it);
  return owners;
}

// kubectl names its manager for the command, as `kubectl-edit`, which an entry without its query does not show.
bool is_by_one_of(const std::vector<FieldOwner>& owners, const Write& write) {
  return owners.empty() || std::ranges::any_of(owners, [&](const FieldOwner& owner) {
           return owner.manager.starts_with(write.entry.manager);
         });
}

bool reaches(const Write& write, const Edit& edit, std::string_view field) {
  const std::string& subresource = write.entry.subresource;
  if (subresource == "scale") return field == "/spec/replicas";
  // A Node's labels and annotations can be written with its status.
  if (subresource == "status" ? is_within(field, "/spec") : is_within(field, "/status")) return false;
  if (subresource == "status" && is_within(field, "/metadata") && write.entry.target.resource != "nodes") return false;
  const bool names_fields_alike = write.entry.api_version == edit.api_version || field == "/spec/replicas";
  return !write.patched || !names_fields_alike || std::ranges::any_of(*write.patched, [&](const std::string& patched) {
    return is_within(field, patched) || is_within(patched, field);
  });
}

bool could_change(const Write& write, const Edit& edit) {
  const AuditEntry& entry = write.entry;
  if (entry.deletes() || entry.created) return false;
  const std::string& returned = entry.returned_version;
  if (!returned.empty() && (returned == entry.sent_version || returned == edit.earlier_version)) return false;
  const auto differ = [](const std::string& a, const std::string& b) { return !a.empty() && !b.empty() && a != b; };
  const bool made_another =
      returned.empty() ? differ(entry.sent_version, edit.earlier_version) : differ(returned, edit.version);
  if (made_another && !edit.unseen_since) return false;
  return std::ranges::any_of(edit.fields, [&](const auto& field) { return reaches(write, edit, field.first); });
}

bool could_make(const Write& write, const Edit& edit) {
  const AuditEntry& entry = write.entry;
  if (!entry.succeeded || entry.dry_run || entry.user.empty()) return false;
  if (!entry.uid.empty() && !edit.uid.empty() && entry.uid != edit.uid) return false;
  switch (edit.kind) {
    case Edit::Kind::creation: return entry.created && !entry.target.name.empty();
    case Edit::Kind::change: return could_change(write, edit);
    case Edit::Kind::deletion:
      return entry.deletes() && entry.completed_at >= edit.created_at &&
             (!write.deleted_uids || write.deleted_uids->contains(edit.uid));
  }
  return false;
}

bool returned_it(const Write& write, const Edit& edit) {
  return edit.kind != Edit::Kind::deletion && !edit.version.empty() && write.entry.returned_version == edit.version;
}

// An object is seen to be gone long after its deletion was asked for.
Timestamp latest_receipt(const Edit& edit) {
  const bool was_asked = edit.kind == Edit::Kind::deletion && edit.stamped_at;
  return was_asked ? std::min(edit.seen_at, *edit.stamped_at + stamp_precision) : edit.seen_at;
}

Timestamp earliest_completion(const Edit& edit) {
  return std::min(edit.since(), latest_receipt(edit)) - longest_watch_lag;
}

bool came_first(const Write& write, const Edit& edit) { return write.entry.received_at <= latest_receipt(edit); }

bool spans_second(const Write& write, std::optional<Timestamp> second) {
  return second && write.entry.received_at < *second + stamp_precision && write.entry.completed_at >= *second;
}

bool is_dated_by(const std::vector<FieldOwner>& owners) {
  return !owners.empty() &&
         std::ranges::all_of(owners, [](const FieldOwner& owner) { return owner.time && owner.renewed; });
}

bool is_in_time(const Write& write, const Edit& edit, const std::vector<FieldOwner>& owners) {
  if (spans_second(write, edit.stamped_at)) return true;
  const auto stamped_it = [&](const FieldOwner& owner) { return spans_second(write, owner.time); };
  if (returned_it(write, edit) && std::ranges::any_of(owners, stamped_it)) return true;
  if (edit.delayed_since && is_dated_by(owners)) return std::ranges::any_of(owners, stamped_it);
  return write.entry.received_at <= latest_receipt(edit) + largest_clock_skew &&
         (returned_it(write, edit) || write.entry.completed_at >= earliest_completion(edit));
}

// Whether the write left the fields as the edit shows them. Unset if its entry does not say.
std::optional<bool> left_as_seen(const Write& write, const Edit& edit) {
  if (edit.kind == Edit::Kind::deletion && write.entry.verb == "delete" && write.entry.shows_request) return true;
  // Several fields that changed unseen may each have had a writer of their own.
  if (edit.unseen_since && edit.fields.size() > 1) return std::nullopt;
  if (returned_it(write, edit)) return true;
  std::optional<bool> same;
  for (const auto& [field, value] : edit.fields) {
    const auto left = write.values.find(field);
    if (left != write.values.end()) same = same.value_or(true) && left->second == value;
  }
  return same;
}

// Drops the writes that left another value, those that such a write undid, and those that only repeated an earlier one.
Writes effective_writes(const Writes& writes, const Edit& edit) {
  Writes effective;
  Writes undone_later;
  for (const Write* write : writes) {
    const auto is_over = [&](const Write* earlier) { return earlier->entry.completed_at < write->entry.received_at; };
    const auto had_done_it = [&](const Write* earlier) {
      return is_over(earlier) && left_as_seen(*earlier, edit) == true;
    };
    if (left_as_seen(*write, edit) == false) {
      // What it undid in a backlog is still shown by a version of its own.
      if (edit.delayed_since) std::ranges::copy_if(effective, std::back_inserter(undone_later), is_over);
      if (came_first(*write, edit) || edit.delayed_since) std::erase_if(effective, is_over);
    } else if (std::ranges::none_of(effective, had_done_it)) {
      effective.push_back(write);
    }
  }
  effective.insert(effective.end(), undone_later.begin(), undone_later.end());
  std::ranges::sort(effective);
  return effective;
}

// Gives each edit the earliest write that keeps the writes distinct and in order. Returns nothing if none does.
template <class Order>
std::optional<Writes> earliest_in_turn(const std::vector<Writes>& fitting, Order is_before) {
  Writes chosen;
  for (Writes left : fitting) {
    std::erase_if(left, [&](const Write* write) { return !chosen.empty() && !is_before(chosen.back(), write); });
    if (left.empty()) return std::nullopt;
    chosen.push_back(std::ranges::min(left, is_before));
  }
  return chosen;
}

}  // namespace

std::vector<Window> windows_to_search(const Edit& edit) {
  std::vector<Window> windows{
      {earliest_completion(edit) - longest_request, latest_receipt(edit) + largest_clock_skew + Duration{1}}};
  if (edit.stamped_at) windows.push_back({*edit.stamped_at - longest_request, *edit.stamped_at + stamp_precision});
  return windows;
}

bool is_proven_by(const Edit& edit, const Write& write) {
  if (edit.kind == Edit::Kind::creation) return !edit.uid.empty() && write.entry.uid == edit.uid;
  // A patch that changes nothing returns the same version, however much later. An update names the one before.
  const bool surely_changed = (came_first(write, edit) && !edit.delayed_since) || !write.entry.sent_version.empty();
  return returned_it(write, edit) && !edit.unseen_since && surely_changed;
}

std::vector<const Write*> fitting_writes(const Edit& edit, const std::vector<Write>& writes) {
  const std::vector<FieldOwner> owners = changing_owners(edit);
  Writes fitting;
  for (const Write& write : writes) {
    if (!could_make(write, edit)) continue;
    if (is_proven_by(edit, write) || is_in_time(write, edit, owners)) fitting.push_back(&write);
  }
  prefer(fitting, [&](const Write* write) { return is_proven_by(edit, *write); });
  fitting = effective_writes(fitting, edit);
  std::erase_if(fitting, [&](const Write* write) {
    const bool speaks_for_itself = edit.delayed_since ? is_proven_by(edit, *write) : returned_it(*write, edit);
    return !speaks_for_itself && !is_by_one_of(owners, *write);
  });
  prefer(fitting, [&](const Write* write) { return is_by_one_of(owners, *write); });
  prefer(fitting, [&](const Write* write) { return came_first(*write, edit) || returned_it(*write, edit); });
  return fitting;
}

void drop_spent_writes(const std::vector<Edit>& earlier, std::vector<Write>& writes) {
  for (const Edit& edit : earlier) {
    const Writes fitting = fitting_writes(edit, writes);
    const bool is_spent = fitting.size() == 1 && came_first(*fitting.front(), edit);
    if (is_spent) writes.erase(writes.begin() + (fitting.front() - writes.data()));
  }
}

void keep_writes_in_turn(const Edit& edit, const std::vector<Edit>& backlog, std::vector<Write>& writes) {
  const Writes kept = fitting_writes(edit, writes);
  const auto is_kept = [&](const Write* write) { return std::ranges::binary_search(kept, write); };
  std::vector<Writes> rivals;  // What fits each edit that could have one of the same writes, and this edit itself.
  std::size_t place = 0;
  for (const Edit& other : backlog) {
    Writes fitting = fitting_writes(other, writes);
    if (other.seq == edit.seq || std::ranges::none_of(fitting, is_kept)) continue;
    place += other.seq < edit.seq ? 1 : 0;
    rivals.push_back(std::move(fitting));
  }
  if (rivals.empty()) return;
  rivals.insert(rivals.begin() + static_cast<std::ptrdiff_t>(place), kept);
  const std::optional<Writes> earliest = earliest_in_turn(rivals, std::less<>{});
  std::ranges::reverse(rivals);
  const std::optional<Writes> latest = earliest_in_turn(rivals, std::greater<>{});
  std::set<Sequence> in_turn;
  // With fewer entries than versions, there is no telling whose is missing.
  if (earliest && latest) {
    // Requests that overlap may have taken effect in either order.
    const Timestamp from = (*earliest)[place]->entry.received_at;
    const Timestamp until = (*latest)[rivals.size() - 1 - place]->entry.completed_at;
    for (const Write* write : kept) {
      if (write->entry.completed_at >= from && write->entry.received_at <= until) in_turn.insert(write->seq);
    }
  }
  // Those that left another value stay, since they show that a write after them was no repeat.
  std::erase_if(writes,
                [&](const Write& write) { return left_as_seen(write, edit) != false && !in_turn.contains(write.seq); });
}

Actor writer_of(const Edit& edit, const std::vector<Write>& writes) {
  std::vector<Actor> actors;
  for (const Write* write : fitting_writes(edit, writes)) {
    const AuditEntry& entry = write->entry;
    actors.push_back(
        {.via = Actor::Via::audit, .name = entry.user, .impersonated = entry.impersonated, .seq = write->seq});
  }
  if (!actors.empty()) return one_or_all(actors);
  for (const FieldOwner& owner : changing_owners(edit)) {
    actors.push_back({.via = Actor::Via::field_manager, .name = owner.manager, .seq = edit.seq});
  }
  return one_or_all(actors);
}

}  // namespace poolbook
