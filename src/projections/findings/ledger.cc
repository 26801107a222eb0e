#include "projections/findings/ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "projections/actions/ledger.h"

namespace poolbook {
namespace {

constexpr std::size_t max_evidence = 20;

void close_finding(Finding finding, Turn& turn) {
  finding.closed_at = turn.view.now;
  turn.propose(std::move(finding));
}

// The newest, each once.
std::vector<Sequence> tidy_evidence(const std::vector<Sequence>& evidence, Sequence fallback) {
  std::set<Sequence> distinct{evidence.begin(), evidence.end()};
  distinct.erase(Sequence{});
  if (distinct.empty()) return {fallback};
  return {std::prev(distinct.end(), std::min(std::ssize(distinct), std::ptrdiff_t{max_evidence})), distinct.end()};
}

// Since when the symptom has stood unchanged.
Timestamp follow_suspicion(const std::string& key, const Symptom& symptom, Turn& turn) {
  const auto* known = turn.scope().find<Suspicion>(key);
  if (known != nullptr && known->fingerprint == symptom.fingerprint) return known->since;
  turn.remember(key, Suspicion{.since = turn.view.now, .fingerprint = symptom.fingerprint});
  return turn.view.now;
}

}  // namespace

std::string finding_key(const Finding& finding) {
  const Subject& subject = finding.subject;
  return fmt::format("{}/{}/{}/{}", finding.type, subject.kind, subject.name,
                     finding.occasion.empty() ? subject.uid : finding.occasion);
}

Unit unit_of(const Subject& owner) {
  if (owner.kind == "Source") return {coverage_scope(owner.name), Unit::Kind::source, owner.name};
  Unit unit{cluster_scope(owner.cluster_id()), Unit::Kind::cluster, owner.name};
  if (owner.kind == "MachinePool") unit.kind = Unit::Kind::pool;
  if (owner.kind == "MachineHealthCheck") unit.kind = Unit::Kind::check;
  return unit;
}

void reconcile_findings(const FindingType& type, const Inquiry& inquiry, Symptoms symptoms, Turn& turn) {
  const Table<Finding>& open = turn.scope().all<Finding>();
  const Table<Suspicion>& suspicions = turn.scope().all<Suspicion>();
  if ((!symptoms || symptoms->empty()) && open.empty() && suspicions.empty()) return;

  const Subject& owner = inquiry.owner();
  const std::string memory_key = inquiry.memory_key();
  // A gap ends a suspicion too: nobody saw that the symptom stood all through it.
  std::set<std::string> ended;
  for (const auto& [key, suspicion] : entries_under(suspicions, memory_key)) ended.insert(key);

  std::set<std::string> standing;
  std::vector<Finding> ripe;
  const bool can_tell = symptoms.has_value();
  for (Symptom& symptom : std::move(symptoms).value_or(std::vector<Symptom>{})) {
    Finding finding{.type = std::string{type.name},
                    .severity = symptom.severity.value_or(type.severity),
                    .subject = std::move(symptom.subject),
                    .pool = turn.view.pool_id(symptom.pool.value_or(owner.kind == "MachinePool" ? owner.name : "")),
                    .owner = owner,
                    .occasion = std::move(symptom.occasion),
                    .summary = std::move(symptom.summary),
                    .opened_at = turn.view.now};
    const std::string key = finding_key(finding);
    if (!standing.insert(key).second) continue;
    if (!symptom.since) {
      const std::string suspicion_key = memory_key + key.substr(type.name.size());
      symptom.since = follow_suspicion(suspicion_key, symptom, turn);
      ended.erase(suspicion_key);
    }
    // Also if another owner has opened it: a rebuild learns of that later, and must set the same deadline.
    const Timestamp ripe_at = *symptom.since + symptom.wait.value_or(inquiry.duration("after"));
    turn.wake_at(ripe_at);
    // One that has got worse is closed and opened again, so that whoever is told of the critical ones is told.
    const auto known = open.find(key);
    if (known != open.end() && known->second.severity >= finding.severity) continue;
    if (turn.view.now < ripe_at) continue;
    if (known != open.end()) close_finding(known->second, turn);
    finding.id = derived_id(type.name, finding.subject, finding.opened_at, finding.occasion);
    finding.evidence = tidy_evidence(symptom.evidence, turn.cause());
    ripe.push_back(std::move(finding));
  }
  for (const std::string& key : ended) turn.forget<Suspicion>(key);
  if (!can_tell) return;
  for (const auto& [key, finding] : entries_under(open, std::string{type.name})) {
    if (finding.owner == owner && !standing.contains(key)) close_finding(finding, turn);
  }
  for (Finding& finding : ripe) turn.propose(std::move(finding));
}

void close_orphaned_findings(std::string_view kind, const std::string& name, const Meta* current, Turn& turn) {
  for (const auto& [key, finding] : turn.scope().all<Finding>()) {
    if (is_former_owner(finding.owner, kind, name, current)) close_finding(finding, turn);
  }
}

void forget_suspicions(std::string_view kind, const std::string& name, Turn& turn) {
  turn.forget_under<Suspicion>(owner_key(kind, name));
  turn.forget_under<Tally>(owner_key(kind, name));
}

}  // namespace poolbook
