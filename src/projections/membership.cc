#include "projections/membership.h"

#include <fmt/core.h>

#include <unordered_set>
#include <utility>

#include "projections/node_refs.h"

namespace poolbook {
namespace {

class MemberFollower {
 public:
  MemberFollower(const Pool& pool, Turn& turn) : pool_(pool), turn_(turn) {}

  void follow(Member member, bool listed) {
    if (listed && member.retired_at) {
      member.retired_at.reset();
      tell_instance("InstanceAdded", member, "is listed again");
    } else if (!listed && !member.retired_at) {
      member.retired_at = turn_.view.now;
      tell_instance("InstanceRemoved", member, "left the list");
    }
    follow_node(member, turn_.view.scope.node_with(member.provider_id));

    const std::string key = member_key(pool_.meta.name, member.provider_id);
    if (listed || member.node) {
      turn_.remember(key, std::move(member));
    } else {
      turn_.forget<Member>(key);
    }
  }

  void add(const std::string& provider_id) {
    Member member{.pool = pool_.meta.name, .provider_id = provider_id, .listed_at = turn_.view.now};
    tell_instance("InstanceAdded", member, "was listed");
    follow(std::move(member), true);
  }

  [[nodiscard]] bool is_up_to_date(const Member& member, bool listed) const {
    if (listed == member.retired_at.has_value()) return false;
    const Node* node = turn_.view.scope.node_with(member.provider_id);
    if (node == nullptr) return !member.node;
    return is_same_node(member, node) && member.ready == node->ready && member.cordoned == node->cordoned &&
           member.version == node->version;
  }

 private:
  static bool is_same_node(const Member& member, const Node* node) {
    return node != nullptr && member.node && member.node->name == node->meta.name && member.node->uid == node->meta.uid;
  }

  void follow_node(Member& member, const Node* node) {
    if (member.node && !is_same_node(member, node)) {
      const bool still_exists = turn_.view.scope.find<Node>(member.node->name) != nullptr;
      tell_node(still_exists ? "NodeLeft" : "NodeDeleted", member,
                still_exists ? "no longer stands for its instance" : "was deleted");
      member = {.pool = member.pool,
                .provider_id = member.provider_id,
                .listed_at = member.listed_at,
                .retired_at = member.retired_at};
    }
    if (node == nullptr) return;
    if (!member.node) {
      member.node = NodeRef{node->meta.name, node->meta.uid};
      member.version = node->version;
      tell_node("NodeJoined", member,
                node->version.empty() ? "joined" : fmt::format("joined with kubelet {}", node->version));
    }
    if (std::exchange(member.ready, node->ready) != node->ready) {
      tell_node(node->ready ? "NodeReady" : "NodeNotReady", member, node->ready ? "is Ready" : "is no longer Ready");
    }
    if (std::exchange(member.cordoned, node->cordoned) != node->cordoned) {
      tell_node(node->cordoned ? "NodeCordoned" : "NodeUncordoned", member,
                node->cordoned ? "was cordoned" : "was uncordoned");
    }
    if (std::exchange(member.version, node->version) != node->version) {
      tell_node("NodeVersionChanged", member, fmt::format("now runs kubelet {}", node->version));
    }
  }

  void tell_instance(std::string type, const Member& member, std::string_view what) {
    tell(std::move(type), turn_.view.subject("Instance", {.name = member.provider_id}), what);
  }

  void tell_node(std::string type, const Member& member, std::string_view what) {
    tell(std::move(type), turn_.view.subject("Node", {.name = member.node->name, .uid = member.node->uid}), what);
  }

  void tell(std::string type, Subject subject, std::string_view what) {
    std::string summary = fmt::format("{} {} {}", subject.kind, subject.name, what);
    turn_.tell({.type = std::move(type),
                .subject = std::move(subject),
                .summary = std::move(summary),
                .pool = turn_.view.qualified(pool_.meta.name)});
  }

  const Pool& pool_;
  Turn& turn_;
};

}  // namespace

void follow_members(const Pool& pool, Turn& turn) {
  MemberFollower follower{pool, turn};
  std::unordered_set<std::string_view> unknown{pool.provider_ids.begin(), pool.provider_ids.end()};
  std::vector<std::pair<Member, bool>> stale;
  for (const auto& [key, member] : entries_under(turn.view.scope.all<Member>(), pool.meta.name)) {
    const bool listed = unknown.erase(member.provider_id) != 0;
    if (!follower.is_up_to_date(member, listed)) stale.emplace_back(member, listed);
  }
  for (auto& [member, listed] : stale) follower.follow(std::move(member), listed);
  for (const std::string& provider_id : pool.provider_ids) {
    if (unknown.erase(provider_id) != 0 && !provider_id.empty()) follower.add(provider_id);
  }
}

}  // namespace poolbook
