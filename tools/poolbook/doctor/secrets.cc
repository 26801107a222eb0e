#include <fmt/core.h>

#include <algorithm>

#include "audit/erasure/plan.h"
#include "codec/redaction/rules.h"
#include "doctor/store.h"
#include "store/log/cache.h"
#include "store/log/erasure_state.h"

namespace poolbook {
namespace {

constexpr std::chrono::seconds longest_search_for_secrets{20};

}  // namespace

Diagnosis diagnose_secrets(const ServeFlags& flags, const ReadSnapshot& reading) {
  const std::string erase =
      fmt::format("poolbook erase {} --redacted", cache_position(reading) ? "--server URL" : "--data " + flags.data);
  if (const Sequence erasure = unfinished_erasure(reading); erasure != Sequence{}) {
    return Diagnosis::warning(fmt::format("the erasure at event {} has not finished", erasure.value),
                              "Unless it is still running, run the same 'poolbook erase' again");
  }
  const RedactionRules rules = flags.redaction.changes().applied_to(kept_rules(reading.cursor(redaction_cursor)));
  const ErasurePlan plan = plan_erasure(reading, Alteration{{.redacted = true}, rules, [] { return "not kept"; }},
                                        std::chrono::steady_clock::now() + longest_search_for_secrets);
  if (!plan.paths.empty()) {
    const auto most = std::ranges::max_element(plan.paths, {}, [](const auto& path) { return path.second; });
    return Diagnosis::warning(
        fmt::format("{} of its events {} what is now redacted, such as {}", plan.events.size(),
                    plan.events.size() == 1 ? "holds" : "hold", printable(most->first)),
        fmt::format("Change those secrets, and run '{} --reason TEXT', first with --dry-run", erase));
  }
  const Sequence first = cache_position(reading) ? reading.floor().seq.next() : Sequence{1};
  if (first == Sequence{1} && plan.searched_to == reading.head().seq)
    return Diagnosis::ok("no event holds what is now redacted");
  return Diagnosis::ok(fmt::format(
      "only events {} to {} were searched, and hold nothing that is now redacted; '{} --dry-run' searches all",
      first.value, plan.searched_to.value, erase));
}

}  // namespace poolbook
