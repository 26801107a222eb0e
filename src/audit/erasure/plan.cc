#include "audit/erasure/plan.h"

#include "audit/erasure/record.h"
#include "codec/changes.h"
#include "store/index/event_index.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

// Returns whether the alteration has learnt of more to erase.
bool plan_event(const ReadSnapshot& reading, const Event& event, ErasurePlan& plan) {
  const Envelope& envelope = event.envelope;
  const std::optional<AlteredEvent> altered = plan.alteration.apply(event);
  if (!altered) return false;
  plan.events[envelope.seq] = {.ns = envelope.ns, .line = altered_line_hash(altered->event)};
  plan.changes_indexes = plan.changes_indexes || altered->changes_indexes;
  ++plan.types[std::string{envelope.type_name()}];
  for (const std::string& path : altered->paths) ++plan.paths[path];
  const Change change = decode_change(event);
  if (const auto* version = std::get_if<Version>(&change); version != nullptr && !version->deleted) {
    const std::optional<VersionEntry> newest = version_until(reading, version->id, reading.head().seq);
    if (newest && newest->seq == envelope.seq) plan.current.insert(version->id);
  }
  return plan.alteration.add_copies(altered->copies);
}

bool plan_log(const ReadSnapshot& reading, ErasurePlan& plan, Instant deadline) {
  LogReader log{reading};
  bool has_learnt = false;
  while (plan.searched_to < reading.head().seq && std::chrono::steady_clock::now() < deadline) {
    plan.searched_to = plan.searched_to.next();
    has_learnt = plan_event(reading, log.event(plan.searched_to), plan) || has_learnt;
  }
  return has_learnt;
}

}  // namespace

ErasurePlan plan_erasure(const ReadSnapshot& reading, Alteration alteration, Instant deadline) {
  Base base = read_base(reading);
  ErasurePlan plan{.alteration = std::move(alteration), .searched_to = reading.floor().seq};
  LogReader log{reading};
  bool has_learnt = false;
  for (const auto& [seq, leaf] : base.events) has_learnt = plan_event(reading, log.event(seq), plan) || has_learnt;
  has_learnt = plan_log(reading, plan, deadline) || has_learnt;
  // An event must be altered in the same way when it is rewritten, and by then all copies are known.
  if (has_learnt && deadline == Instant::max()) return plan_erasure(reading, std::move(plan.alteration));
  if (plan.alteration.apply(base.scopes)) {
    plan.base = std::move(base);
    plan.changes_indexes = true;
  }
  return plan;
}

void extend_plan(const ReadSnapshot& reading, ErasurePlan& plan) {
  if (plan_log(reading, plan, Instant::max())) plan = plan_erasure(reading, std::move(plan.alteration));
}

}  // namespace poolbook
