// OutOfBandChange: a pool was changed by someone outside `changes.allowedActors`.
//
// A change and its audit entry come in either order, so both are kept for a while. In both, a mark's `about` is
// `pool resource/name`, and its `value` the resourceVersion or zero.

#include <fmt/core.h>

#include <charconv>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

// A watch shows a write within moments.
constexpr std::chrono::seconds watch_delay{2};

Count version_number(std::string_view resource_version) {
  Count number = 0;
  std::from_chars(resource_version.begin(), resource_version.end(), number);
  return number;
}

// The write that made the change, or null if none fits or several do.
const Mark* write_behind(const Mark& change, const std::vector<Mark>& writes) {
  std::vector<const Mark*> fitting;
  for (const Mark& write : writes) {
    if (write.about != change.about) continue;
    if (write.value != 0 && write.value == change.value) return &write;
    if (write.value == 0 && std::chrono::abs(write.time - change.time) <= watch_delay) fitting.push_back(&write);
  }
  return fitting.size() == 1 ? fitting[0] : nullptr;
}

Symptom intrusion(const Mark& change, const std::string& user, Sequence shown_by, const ClusterView& view) {
  const std::string name = change.about.substr(0, change.about.find(' '));
  const auto* pool = view.scope.find<Pool>(name);
  return {.subject = view.subject("MachinePool", pool != nullptr ? pool->meta : Meta{.name = name}),
          .summary = fmt::format("{}, who is not in {}, changed {} of pool {} at {}. Find the approval, or undo it.",
                                 user, allowed_actors, change.text, name, format_time(change.time)),
          .evidence = {change.seq, shown_by},
          .since = change.time,
          .pool = name,
          .occasion = format_time(change.time)};
}

Symptoms examine_changes(const ClusterSituation& situation, Inquiry& inquiry) {
  const ClusterView& view = situation.view;
  if (view.settings.text(allowed_actors).empty()) return no_symptoms;
  const Duration window = inquiry.duration("window");
  std::vector<Symptom> symptoms;
  const auto report = [&](const Mark& change, const Mark& by) {
    if (!view.settings.lists(allowed_actors, by.text) && inquiry.lasts_until(change.time + window))
      symptoms.push_back(intrusion(change, by.text, by.seq, view));
  };
  for (const Mark& change : inquiry.marks("changes")) {
    if (const Mark* write = write_behind(change, inquiry.marks("writes"))) report(change, *write);
  }
  for (const Mark& resize : inquiry.marks("resizes"))
    report({.time = resize.time, .text = "the group's size", .about = resize.about}, resize);
  return symptoms;
}

void add_guarded_mark(std::string_view tally, Mark mark, Turn& turn) {
  if (turn.view.settings.text(allowed_actors).empty()) return;
  const Subject owner = cluster_owner(turn.view);
  Inquiry inquiry{out_of_band_change.type, owner, turn};
  inquiry.add_mark(tally, std::move(mark), inquiry.duration("window"));
}

}  // namespace

const FindingRule<ClusterSituation> out_of_band_change{{"OutOfBandChange", Severity::warning, "0s", {{"window", "1h"}}},
                                                       examine_changes};

void note_guarded_change(const std::string& pool, const std::string& object, std::string_view what, Turn& turn) {
  add_guarded_mark("changes",
                   {.time = turn.view.now,
                    .seq = turn.cause(),
                    .value = version_number(turn.resource_version()),
                    .text = std::string{what},
                    .about = pool + ' ' + object},
                   turn);
}

void note_guarded_write(const std::string& pool, const AuditEntry& entry, Turn& turn) {
  add_guarded_mark("writes",
                   {.time = entry.completed_at,
                    .seq = turn.cause(),
                    .value = version_number(entry.returned_version),
                    .text = entry.user,
                    .about = fmt::format("{} {}/{}", pool, entry.target.resource, entry.target.name)},
                   turn);
}

void note_guarded_resize(const Pool& pool, const CloudEvent& event, Turn& turn) {
  if (!event.user.empty())
    add_guarded_mark(
        "resizes", {.time = event.occurred_at, .seq = turn.cause(), .text = event.user, .about = pool.meta.name}, turn);
}

}  // namespace poolbook
