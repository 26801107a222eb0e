#include "model/group_claims.h"

#include <algorithm>
#include <tuple>

#include "model/places.h"

namespace poolbook {
namespace {

std::vector<GroupClaim> claims_that_reach(std::string_view source, std::string_view group, const State& state) {
  std::vector<GroupClaim> claims;
  for (const auto& [pool, claim] : state.scope(claims_scope(group)).all<GroupClaim>()) {
    if (may_be_one_place(claim.place, source)) claims.push_back(claim);
  }
  std::ranges::stable_sort(claims, {}, [](const GroupClaim& claim) { return std::pair{claim.since, claim.seq}; });
  return claims;
}

}  // namespace

std::string node_group_name(std::string_view name) { return "eks:" + std::string{name}; }

std::string claimed_name(const CloudEvent& event) {
  return event.name.find("Nodegroup") != std::string::npos ? node_group_name(event.group) : event.group;
}

std::string claims_scope(std::string_view group) { return std::string{claims_scope_prefix} + lower_case(group); }

std::vector<GroupClaim> claims_on(std::string_view group, const State& state) {
  return claims_that_reach("", group, state);
}

std::optional<GroupClaim> claim_of(const QualifiedName& pool, std::string_view group, const State& state) {
  const auto* claim = state.scope(claims_scope(group)).find<GroupClaim>(pool.text());
  return claim != nullptr ? std::optional{*claim} : std::nullopt;
}

void put_claim(std::string_view group, const GroupClaim& claim, State& state) {
  state.put(claims_scope(group), claim.pool.text(), claim);
}

bool is_anothers_group(std::string_view ns, std::string_view group, std::string_view source, const State& state) {
  const std::vector<GroupClaim> claims = claims_that_reach(source, group, state);
  std::string_view owner;
  Timestamp owned_until = Timestamp::min();
  for (const GroupClaim& claim : claims) {
    if (claim.pool.ns != owner && claim.since <= owned_until) continue;
    if (claim.pool.ns == ns) return false;
    owner = claim.pool.ns;
    owned_until = std::max(owned_until, claim.ended_at.value_or(Timestamp::max()));
  }
  return !claims.empty();
}

bool is_anothers_event(std::string_view ns, const CloudEvent& event, const State& state) {
  const std::string group = claimed_name(event);
  if (is_anothers_group(ns, group, event.source, state)) return true;
  for (const GroupClaim& claim : claims_that_reach(event.source, group, state)) {
    // Clouds give whole seconds.
    if (claim.pool.ns == ns) return event.occurred_at < std::chrono::floor<std::chrono::seconds>(claim.since);
  }
  return false;
}

void ClaimHistory::note_put(const std::string& pool, GroupClaim claim) {
  if (const auto held = held_.find(pool); held != held_.end()) {
    GroupClaim& known = claims_[held->second].claim;
    if (known.since == claim.since && known.seq == claim.seq) return void(known = std::move(claim));
    // The pool has named another place, or has been made again and lost its turn.
    if (!known.ended_at) known.ended_at = claim.since;
  }
  held_[pool] = claims_.size();
  claims_.push_back({std::move(claim), free_since_, erasures_});
}

// Only the last claim on a name is ever erased.
void ClaimHistory::note_erased(const std::string& pool, Timestamp time) {
  held_.erase(pool);
  free_since_ = time;
  ++erasures_;
}

std::vector<Window> ClaimHistory::times_owned_by(std::string_view ns, std::string_view source) const {
  std::vector<const Past*> reaching;
  for (const Past& past : claims_) {
    if (may_be_one_place(past.claim.place, source)) reaching.push_back(&past);
  }
  if (reaching.empty()) return {Window{}};
  std::ranges::stable_sort(
      reaching, {}, [](const Past* past) { return std::tuple{past->erasures, past->claim.since, past->claim.seq}; });

  std::vector<Window> owned;
  const Past* owner = nullptr;
  Timestamp owned_until = Timestamp::min();
  for (const Past* past : reaching) {
    const GroupClaim& claim = past->claim;
    if (owner != nullptr && owner->erasures != past->erasures) owned_until = Timestamp::min();
    if (owner == nullptr || owner->claim.pool.ns != claim.pool.ns) {
      if (claim.since <= owned_until) continue;
      const Timestamp passed_at = owner == nullptr ? Timestamp{} : std::max(claim.since, past->free_since);
      if (owner != nullptr && owner->claim.pool.ns == ns) owned.back().to = passed_at;
      if (claim.pool.ns == ns) owned.push_back({passed_at});
    }
    owner = past;
    owned_until = std::max(owned_until, claim.ended_at.value_or(Timestamp::max()));
  }
  return owned;
}

}  // namespace poolbook
