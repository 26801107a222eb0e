#include "projections/engine/finding_ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "projections/engine/action_ledger.h"

namespace poolbook {
namespace {

constexpr std::size_t max_evidence = 20;

// The newest events, each once.
std::vector<Sequence> tidy_evidence(const std::vector<Sequence>& evidence, Sequence fallback) {
  std::set<Sequence> distinct{evidence.begin(), evidence.end()};
  distinct.erase(Sequence{});
  if (distinct.empty()) return {fallback};
  return {std::prev(distinct.end(), std::min(std::ssize(distinct), std::ptrdiff_t{max_evidence})), distinct.end()};
}

// The keys of the Suspicions about the subjects that the run covers. The rule's state forgets them.
std::set<std::string> take_suspicions(FindingContext& run) {
  std::set<std::string> keys;
  const Table<Suspicion>& stored = run.context.view.scope.all<Suspicion>();
  if (stored.empty()) return keys;
  auto& known = run.rule_state().suspicions;
  if (run.is_full()) {
    known.clear();
    const std::string prefix = run.memory_key("");
    for (auto each = stored.lower_bound(prefix); each != stored.end() && each->first.starts_with(prefix); ++each)
      keys.insert(each->first);
  }
  const auto take = [&](std::string_view subject) {
    for (auto each = known.find(subject); each != known.end(); each = known.find(subject))
      keys.insert(known.extract(each).mapped());
  };
  take("");
  std::ranges::for_each(run.changed_subjects(), take);
  return keys;
}

// Returns the time since which the symptom has stood unchanged.
Timestamp follow_suspicion(const std::string& key, const Symptom& symptom, FindingContext& run) {
  run.rule_state().suspicions.emplace(member_name_of(symptom.subject), key);
  const auto* known = run.context.view.scope.find<Suspicion>(key);
  if (known != nullptr && known->fingerprint == symptom.fingerprint) return known->since;
  run.context.put(key, Suspicion{.since = run.now(), .fingerprint = symptom.fingerprint});
  return run.now();
}

// The finding's key, less its type.
std::string subject_key(const Subject& subject, const std::string& occasion) {
  return fmt::format("{}/{}/{}", subject.kind, subject.name, occasion.empty() ? subject.uid : occasion);
}

Finding finding_of(Symptom symptom, FindingContext& run) {
  if (symptom.describe) std::exchange(symptom.describe, nullptr)(symptom);
  return {.id = derived_id(run.rule(), symptom.subject, run.now(), symptom.occasion),
          .type = std::string{run.rule()},
          .severity = symptom.severity.value_or(run.type().severity),
          .subject = std::move(symptom.subject),
          .pool = run.context.view.pool_id(
              symptom.pool.value_or(is_pool_kind(run.owner.kind) ? run.owner.pool_key() : PoolKey{})),
          .owner = run.owner,
          .occasion = std::move(symptom.occasion),
          .summary = std::move(symptom.summary),
          .evidence = tidy_evidence(symptom.evidence, run.cause()),
          .opened_at = run.now()};
}

}  // namespace

std::string finding_key(const Finding& finding) {
  return finding.type + '/' + subject_key(finding.subject, finding.occasion);
}

void reconcile_findings(Symptoms symptoms, FindingContext& run) {
  RuleContext& context = run.context;
  // A gap ends a suspicion too, since nobody saw that the symptom stood all through it.
  std::set<std::string> ended = take_suspicions(run);
  NameSet standing;
  std::vector<Finding> ripe;
  const bool can_tell = symptoms.has_value();
  for (Symptom& symptom : std::move(symptoms).value_or(std::vector<Symptom>{})) {
    const std::string about = subject_key(symptom.subject, symptom.occasion);
    const auto [key, is_first] = standing.insert(fmt::format("{}/{}", run.rule(), about));
    if (!is_first) continue;
    if (!symptom.since) {
      const std::string suspicion = run.memory_key(about);
      symptom.since = follow_suspicion(suspicion, symptom, run);
      ended.erase(suspicion);
    }
    // The timer is set even if another owner has opened the finding, so that a deadline does not depend on who did.
    const Timestamp ripe_at = *symptom.since + symptom.wait.value_or(run.duration("after"));
    if (run.lasts_until(ripe_at, member_name_of(symptom.subject))) continue;
    // One that has got worse is closed and opened again, so that whoever follows the critical ones hears of it.
    const auto* open = context.view.scope.find<Finding>(*key);
    if (open != nullptr && open->severity >= symptom.severity.value_or(run.type().severity)) continue;
    if (open != nullptr) close_finding(*open, context);
    ripe.push_back(finding_of(std::move(symptom), run));
  }
  for (const std::string& key : ended) context.erase<Suspicion>(key);
  if (!can_tell) return;
  for (const auto& [key, finding] : run.open_items<Finding>()) {
    if (!standing.contains(key)) close_finding(*finding, context);
  }
  std::ranges::move(ripe, std::back_inserter(context.proposals));
}

void close_finding(Finding finding, RuleContext& context) {
  finding.closed_at = context.view.now;
  context.proposals.emplace_back(std::move(finding));
}

void forget_owner(const Subject& owner, RuleContext& context) {
  context.erase_under<Suspicion>(memory_prefix(owner.kind, owner.name));
  context.erase_under<RuleMemory>(memory_prefix(owner.kind, owner.name));
}

}  // namespace poolbook
