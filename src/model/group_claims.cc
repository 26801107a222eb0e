#include "model/group_claims.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "model/places.h"

namespace poolbook {
namespace {

// A claim is stored as a Tally, with one mark for its start and perhaps one for its end.
GroupClaim claim_in(const std::string& pool, const Tally& tally) {
  const Mark& start = tally.marks.front();
  return {.pool = QualifiedName::split(pool),
          .cluster = start.text,
          .place = start.about,
          .since = start.time,
          .seq = start.seq,
          .ended_at = tally.marks.size() > 1 ? std::optional{tally.marks.back().time} : std::nullopt};
}

std::vector<GroupClaim> claims_that_reach(std::string_view source, std::string_view group, const State& state) {
  std::vector<GroupClaim> claims;
  for (const auto& [pool, tally] : state.scope(claims_scope(group)).all<Tally>()) {
    if (may_be_one_place(tally.marks.front().about, source)) claims.push_back(claim_in(pool, tally));
  }
  std::ranges::stable_sort(claims, {}, [](const GroupClaim& claim) { return std::pair{claim.since, claim.seq}; });
  return claims;
}

}  // namespace

std::string claims_scope(std::string_view group) {
  return std::string{claims_scope_prefix} + boost::to_lower_copy(std::string{group}, std::locale::classic());
}

std::vector<GroupClaim> claims_on(std::string_view group, const State& state) {
  return claims_that_reach("", group, state);
}

std::optional<GroupClaim> claim_of(const QualifiedName& pool, std::string_view group, const State& state) {
  const auto* tally = state.scope(claims_scope(group)).find<Tally>(pool.text());
  return tally != nullptr ? std::optional{claim_in(pool.text(), *tally)} : std::nullopt;
}

void put_claim(std::string_view group, const GroupClaim& claim, State& state) {
  Tally tally{{{.time = claim.since, .seq = claim.seq, .text = claim.cluster, .about = claim.place}}};
  if (claim.ended_at) tally.marks.push_back({.time = *claim.ended_at});
  state.put(claims_scope(group), claim.pool.text(), std::move(tally));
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

}  // namespace poolbook
