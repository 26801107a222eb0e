#include "projections/actors/cloud_callers.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "projections/actors/actors.h"

namespace poolbook {
namespace {

// A group that launches or ends an instance does so under the cloud's own name.
bool is_cloud_itself(const Actor& actor) {
  return actor.name == "autoscaling.amazonaws.com" || actor.name == "system@google.com" ||
         actor.name.ends_with("@cloudservices.gserviceaccount.com");
}

}  // namespace

Actor caller_of(const CloudRecord& record) {
  if (record.event->user.empty()) return {};
  return {.via = Actor::Via::cloud, .name = record.event->user, .seq = record.seq};
}

const CloudRecord* last_resize(const CloudRecords& of_group) {
  const CloudRecord* last = nullptr;
  bool is_tied = false;
  for (const CloudRecord& record : of_group) {
    const CloudEvent& event = *record.event;
    if (event.failed || (event.what != CloudEvent::What::resized && !event.desired_size)) continue;
    // Clouds give whole seconds, so of two resizes in one, either may have been the last.
    const bool is_same_moment = last != nullptr && last->event->occurred_at == event.occurred_at;
    is_tied = is_same_moment &&
              (is_tied || last->event->user != event.user || last->event->desired_size != event.desired_size);
    // Setting the size that a group already has changes nothing.
    if (last == nullptr || is_same_moment || last->event->desired_size != event.desired_size) last = &record;
  }
  return last != nullptr && !is_tied && last->event->desired_size && !last->event->user.empty() ? last : nullptr;
}

bool explains_step(Count desired, const std::vector<Count>& sizes, Count after) {
  if (sizes.empty()) return false;
  if (after > sizes.back()) return after <= desired && std::ranges::max(sizes) < desired;
  return after < sizes.back() && after >= desired && std::ranges::min(sizes) > desired;
}

Actor caller_behind(CloudEvent::What what, const CloudRecords& of_instance, const Actor& resizer) {
  std::vector<Actor> callers;
  Actor cloud_itself;
  bool was_reclaimed = false;
  for (const CloudRecord& record : of_instance) {
    const CloudEvent& event = *record.event;
    if (event.failed) continue;
    // On GCP an instance that is made again keeps its name.
    if (what == CloudEvent::What::terminated && event.what == CloudEvent::What::launched) callers.clear();
    const bool reclaims = what == CloudEvent::What::terminated && event.what == CloudEvent::What::spot_reclaim;
    was_reclaimed = was_reclaimed || reclaims;
    Actor caller = caller_of(record);
    if (!caller.is_known() || (event.what != what && !reclaims)) continue;
    if (!reclaims && !is_cloud_itself(caller)) {
      callers.push_back(std::move(caller));
    } else if (!cloud_itself.is_known()) {
      cloud_itself = std::move(caller);
    }
  }
  if (!callers.empty()) return one_or_all(callers);
  return resizer.is_known() && !was_reclaimed ? resizer : cloud_itself;
}

Actor behind_writer(const Actor& writer, Actor caller) {
  const bool is_person = writer.is_authenticated() && !writer.name.starts_with("system:");
  if (is_person || caller.via == Actor::Via::nothing) return writer;
  caller.relayed_by = writer.name;
  return caller;
}

HistoryItem history_item_of(const CloudRecord& record, const std::vector<std::string>& provider_ids) {
  const CloudEvent& event = *record.event;
  const bool is_of_instance = provider_ids.size() == 1 || (event.group.empty() && !provider_ids.empty());
  std::string summary = fmt::format("{}{} for ", event.name, event.failed ? " (failed)" : "");
  summary += provider_ids.empty() ? "group " + event.group : fmt::format("{}", fmt::join(provider_ids, ", "));
  if (event.desired_size) summary += fmt::format(", with size {}", *event.desired_size);
  if (!event.detail.empty()) summary += ": " + event.detail;
  return {.seq = record.seq,
          .time = event.occurred_at,
          .type = "CloudEvent",
          .subject = {.kind = is_of_instance ? "Instance" : "CloudGroup",
                      .name = is_of_instance ? provider_ids.front() : event.group},
          .summary = std::move(summary)};
}

}  // namespace poolbook
