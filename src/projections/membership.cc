#include "projections/membership.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cassert>
#include <utility>

#include "projections/node_refs.h"
#include "projections/timeline/member_changes.h"

namespace poolbook {
namespace {

constexpr std::chrono::hours departed_member_life{1};

// Keeps since when something has been so.
void follow_since(std::optional<Timestamp>& since, bool is_so, Timestamp now) {
  if (is_so != since.has_value()) since = is_so ? std::optional{now} : std::nullopt;
}

class MemberFollower {
 public:
  MemberFollower(const Pool& pool, Turn& turn) : pool_(pool), turn_(turn), now_(turn.view.now) {}

  void add(const std::string& provider_id) {
    Member member{.pool = pool_.meta.name, .provider_id = provider_id, .listed_at = now_};
    tell_instance(HistoryType::instance_added, member, "was listed");
    follow(std::move(member), true);
  }

  void follow(Member member, bool listed) {
    if (listed == member.retired_at.has_value()) {
      follow_since(member.retired_at, !listed, now_);
      tell_instance(listed ? HistoryType::instance_added : HistoryType::instance_removed, member,
                    listed ? "is listed again" : "left the list");
    }
    follow_node(member, turn_.view.scope.node_with(member.provider_id));
    member.changed_by = turn_.cause();
    const std::string key = member_key(pool_.meta.name, member.provider_id);
    turn_.remember(key, std::move(member));
  }

  [[nodiscard]] bool is_up_to_date(const Member& member, bool listed) const {
    if (listed == member.retired_at.has_value()) return false;
    const Node* node = turn_.view.scope.node_with(member.provider_id);
    if (node == nullptr) return !member.node;
    return is_same_node(member, node) && member.ready == node->ready && member.cordoned == node->cordoned &&
           member.version == node->version && member.drained_since.has_value() == is_drained(*node) &&
           member.marked_since.has_value() == is_marked(member, *node);
  }

 private:
  static bool is_same_node(const Member& member, const Node* node) {
    return node != nullptr && member.node && member.node->name == node->meta.name && member.node->uid == node->meta.uid;
  }

  static bool is_drained(const Node& node) { return node.cordoned || is_autoscalers_choice(node); }

  // The mark goes with its Machine, which can go before the Node does.
  [[nodiscard]] bool is_marked(const Member& member, const Node& node) const {
    const auto machines = turn_.view.scope.machines_on(node.meta.name);
    return is_autoscalers_choice(node) || std::ranges::any_of(machines, &Machine::marked_for_deletion) ||
           (member.marked_since && member.retired_at);
  }

  void follow_node(Member& member, const Node* node) {
    if (member.node && !is_same_node(member, node)) lose_node(member);
    if (node == nullptr) return;
    if (!member.node) {
      const NodeRef ref{node->meta.name, node->meta.uid};
      member = {.pool = member.pool,
                .provider_id = member.provider_id,
                .listed_at = member.listed_at,
                .retired_at = member.retired_at,
                .node = ref,
                .last_node = ref,
                .version = node->version,
                .joined_at = now_};
      tell_node(HistoryType::node_joined, member,
                node->version.empty() ? "joined" : fmt::format("joined with kubelet {}", node->version));
    }
    if (std::exchange(member.ready, node->ready) != node->ready) {
      tell_node(node->ready ? HistoryType::node_ready : HistoryType::node_not_ready, member,
                node->ready ? "is Ready" : "is no longer Ready");
    }
    if (std::exchange(member.cordoned, node->cordoned) != node->cordoned) {
      tell_node(node->cordoned ? HistoryType::node_cordoned : HistoryType::node_uncordoned, member,
                node->cordoned ? "was cordoned" : "was uncordoned");
    }
    if (std::exchange(member.version, node->version) != node->version) {
      tell_node(HistoryType::node_version_changed, member, fmt::format("now runs kubelet {}", node->version));
    }
    follow_since(member.unready_since, !node->ready, now_);
    follow_since(member.drained_since, is_drained(*node), now_);
    follow_since(member.marked_since, is_marked(member, *node), now_);
  }

  void lose_node(Member& member) {
    const auto* node = turn_.view.scope.find<Node>(member.node->name);
    const bool still_exists = node != nullptr && node->meta.uid == member.node->uid;
    member.node.reset();
    member.ready = false;
    member.deleted_at = now_;
    member.deleted_while_retired = member.retired_at && !still_exists;
    tell_node(still_exists ? HistoryType::node_left : HistoryType::node_deleted, member,
              still_exists ? "no longer stands for its instance" : "was deleted");
  }

  void tell_instance(HistoryType type, const Member& member, std::string_view what) {
    tell(type, turn_.view.subject("Instance", {.name = member.provider_id}), member, what);
    wake_other_claimants(member.provider_id);
  }

  // What another pool should do about a Node depends on whether this one lists it.
  void wake_other_claimants(const std::string& provider_id) {
    for (const auto& [name, other] : turn_.view.scope.all<Pool>()) {
      if (&other != &pool_ && has_claim_on(other, provider_id, turn_.view.scope)) turn_.wake(Unit::Kind::pool, name);
    }
  }

  void tell_node(HistoryType type, const Member& member, std::string_view what) {
    tell(type, turn_.view.subject("Node", {.name = member.last_node.name, .uid = member.last_node.uid}), member, what);
  }

  void tell(HistoryType type, Subject subject, const Member& member, std::string_view what) {
    std::string summary = fmt::format("{} {} {}", subject.kind, subject.name, what);
    turn_.tell({.type = type,
                .subject = std::move(subject),
                .summary = std::move(summary),
                .pool = turn_.view.pool_id(pool_.meta.name),
                .member_change = member_change_of(member, turn_.view.scope)});
  }

  const Pool& pool_;
  Turn& turn_;
  Timestamp now_;
};

void forget_departed_members(const Pool& pool, Turn& turn) {
  std::vector<std::string> expired;
  for (const Member* member : turn.view.scope.leaving_members(pool.meta.name)) {
    if (!member->retired_at || member->node) continue;
    const Timestamp end =
        std::max(*member->retired_at, member->deleted_at.value_or(Timestamp{})) + departed_member_life;
    turn.wake_at(end);
    if (end <= turn.view.now) expired.push_back(member_key(member->pool, member->provider_id));
  }
  for (const std::string& key : expired) turn.forget<Member>(key);
}

void follow_list(const Pool& pool, Turn& turn) {
  MemberFollower follower{pool, turn};
  boost::unordered_flat_set<std::string_view> unknown{pool.provider_ids.begin(), pool.provider_ids.end(),
                                                      pool.provider_ids.size()};
  for (const auto& [key, member] : entries_under(turn.view.scope.all<Member>(), pool.meta.name)) {
    const bool listed = unknown.erase(member.provider_id) != 0;
    if (!follower.is_up_to_date(member, listed)) follower.follow(member, listed);
  }
  for (const std::string& provider_id : pool.provider_ids) {
    if (unknown.erase(provider_id) != 0 && !provider_id.empty()) follower.add(provider_id);
  }
}

// The list is as it was, so each Member knows whether it is on it.
void follow_nodes_of(const std::set<std::string>& provider_ids, const Pool& pool, Turn& turn) {
  MemberFollower follower{pool, turn};
  const auto is_up_to_date = [&](const Member& member) { return follower.is_up_to_date(member, !member.retired_at); };
  for (const std::string& provider_id : provider_ids) {
    const auto* member = turn.view.scope.find<Member>(member_key(pool.meta.name, provider_id));
    if (member != nullptr && !is_up_to_date(*member)) follower.follow(*member, !member->retired_at);
  }
  assert(std::ranges::all_of(std::views::values(entries_under(turn.view.scope.all<Member>(), pool.meta.name)),
                             is_up_to_date));
}

}  // namespace

void follow_members(const Pool& pool, const std::optional<std::set<std::string>>& changed, Turn& turn) {
  changed ? follow_nodes_of(*changed, pool, turn) : follow_list(pool, turn);
  forget_departed_members(pool, turn);
}

}  // namespace poolbook
