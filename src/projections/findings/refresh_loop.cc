// RefreshLoop: the cloud keeps replacing instances or templates, and nothing that they are made from has changed.

#include <fmt/core.h>

#include <algorithm>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

Symptoms examine_refreshes(const PoolSituation& situation, Inquiry& inquiry) {
  const Pool& pool = situation.pool;
  const InfraPool* object = situation.infrastructure.object;
  const std::string recipe =
      pool.version + ' ' + pool.bootstrap_config + ' ' + (object != nullptr ? object->spec_digest : "");
  if (const std::vector<Mark>& known = inquiry.marks("recipe"); known.empty() || known[0].text != recipe) {
    inquiry.set_marks("recipe", {{.time = situation.view.now, .text = recipe}});
  }
  const Timestamp unchanged_since = inquiry.marks("recipe")[0].time;
  for (const auto& [tally, noun] :
       {std::pair{"refreshes", "refreshes"}, std::pair{"templateVersions", "new launch template versions"}}) {
    if (inquiry.marks(tally).empty()) continue;
    std::vector<Mark> marks = inquiry.recent_marks(tally, inquiry.duration("window"));
    std::erase_if(marks, [&](const Mark& mark) { return mark.time < unchanged_since; });
    if (marks.empty() || std::ssize(marks) < inquiry.count(tally)) continue;
    return one_symptom(
        {.subject = inquiry.owner(),
         .summary = fmt::format("There were {} {} in {}, with no change to the pool's template, infrastructure spec or "
                                "bootstrap config. Check what the provider thinks has changed.",
                                marks.size(), noun, format_duration(inquiry.duration("window"))),
         .evidence = evidence_of(marks)});
  }
  return no_symptoms;
}

}  // namespace

// Renewing the bootstrap token alone makes up to eight template versions an hour.
const FindingRule<PoolSituation> refresh_loop{
    {"RefreshLoop", Severity::warning, "0s", {{"refreshes", "3"}, {"templateVersions", "13"}, {"window", "1h"}}},
    examine_refreshes};

void note_refresh(const Pool& pool, const CloudEvent& event, Turn& turn) {
  // The call that starts a refresh and the notice that it started are one refresh.
  constexpr std::chrono::seconds same_refresh{60};
  const Subject owner = turn.view.subject("MachinePool", pool.meta);
  Inquiry inquiry{refresh_loop.type, owner, turn};
  const bool is_refresh = event.what == CloudEvent::What::refresh_started;
  const auto is_same = [&](const Mark& mark) { return std::chrono::abs(mark.time - event.occurred_at) < same_refresh; };
  if (is_refresh && std::ranges::any_of(inquiry.marks("refreshes"), is_same)) return;
  inquiry.add_mark(is_refresh ? "refreshes" : "templateVersions", {.time = event.occurred_at, .seq = turn.cause()},
                   inquiry.duration("window"));
}

}  // namespace poolbook
