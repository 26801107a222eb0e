#include "projections/kinds/member_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "projections/engine/situation.h"
#include "projections/kinds/member_changes.h"
#include "projections/operations/follow.h"

namespace poolbook {
namespace {

// The cloud's account of an instance's end may come this late.
constexpr std::chrono::hours departed_member_life{1};

// Keeps the time since which something has been so.
void follow_since(std::optional<Timestamp>& since, bool is_so, Timestamp now) {
  if (is_so != since.has_value()) since = is_so ? std::optional{now} : std::nullopt;
}

// Changes a copy of one Member, step by step, and adds each step to history.
class MemberUpdate {
 public:
  MemberUpdate(Member member, RuleContext& context)
      : member_(std::move(member)), context_(context), scope_(context.view.scope), now_(context.view.now) {}

  void note_added() { add_instance_item(HistoryType::instance_added, "was listed"); }

  void set_current(bool is_current) {
    if (is_current != member_.retired_at.has_value()) return;
    follow_since(member_.retired_at, !is_current, now_);
    add_instance_item(is_current ? HistoryType::instance_added : HistoryType::instance_removed,
                      is_current ? "is listed again" : "left the list");
  }

  // Follows the Node, and stores the Member if it differs from `known`, which is null for a new one.
  void finish(const Member* known) {
    follow_node(scope_.node_with(member_.provider_id));
    if (known != nullptr && member_ == *known) return;
    member_.changed_by = context_.cause();
    put_member(std::move(member_), context_);
  }

 private:
  void follow_node(const Node* node) {
    using enum HistoryType;
    const NodeRef ref = node != nullptr ? NodeRef{node->meta.name, node->meta.uid} : NodeRef{};
    if (member_.node && (node == nullptr || *member_.node != ref)) lose_node();
    if (node == nullptr) return;
    if (!member_.node) {
      member_ = {.pool = member_.pool,
                 .provider_id = member_.provider_id,
                 .listed_at = member_.listed_at,
                 .retired_at = member_.retired_at,
                 .node = ref,
                 .last_node = ref,
                 .version = node->version,
                 .joined_at = now_};
      add_node_item(node_joined, node->version.empty() ? "joined" : "joined with kubelet " + node->version);
    }
    if (std::exchange(member_.ready, node->ready) != node->ready)
      add_node_item(node->ready ? node_ready : node_not_ready, node->ready ? "is Ready" : "is no longer Ready");
    if (std::exchange(member_.cordoned, node->cordoned) != node->cordoned)
      add_node_item(node->cordoned ? node_cordoned : node_uncordoned,
                    node->cordoned ? "was cordoned" : "was uncordoned");
    if (std::exchange(member_.version, node->version) != node->version)
      add_node_item(node_version_changed, "now runs kubelet " + node->version);
    follow_since(member_.unready_since, !node->ready, now_);
    follow_since(member_.drained_since, node->cordoned || is_autoscalers_choice(*node), now_);
    follow_since(member_.marked_since, is_marked(*node), now_);
  }

  // A retired member keeps its mark, since the Machine that has the mark can go before the Node does.
  [[nodiscard]] bool is_marked(const Node& node) const {
    return is_autoscalers_choice(node) || (member_.marked_since && member_.retired_at) ||
           std::ranges::any_of(scope_.index().machines_on(node.meta.name), &Machine::marked_for_deletion);
  }

  void lose_node() {
    const auto* node = scope_.find<Node>(member_.node->name);
    const bool still_exists = node != nullptr && node->meta.uid == member_.node->uid;
    member_.node.reset();
    member_.ready = false;
    member_.deleted_at = now_;
    member_.deleted_while_retired = member_.retired_at && !still_exists;
    add_node_item(still_exists ? HistoryType::node_left : HistoryType::node_deleted,
                  still_exists ? "no longer stands for its instance" : "was deleted");
  }

  void add_instance_item(HistoryType type, std::string_view what) {
    add_item(type, context_.view.subject("Instance", {.name = member_.provider_id}), what);
  }

  void add_node_item(HistoryType type, std::string_view what) {
    add_item(type, context_.view.subject(member_.last_node), what);
  }

  void add_item(HistoryType type, Subject subject, std::string_view what) {
    std::string summary = fmt::format("{} {} {}", subject.kind, subject.name, what);
    context_.add_history({.type = type,
                          .subject = std::move(subject),
                          .summary = std::move(summary),
                          .pool = context_.view.pool_id(member_.pool),
                          .member_change = member_change_of(member_, scope_)});
  }

  Member member_;
  RuleContext& context_;
  const Scope& scope_;
  Timestamp now_;
};

// The Node that the Member adds to its pool's count.
std::optional<NodeRef> counted_node(const Member* member) {
  return member != nullptr && !member->retired_at ? member->node : std::nullopt;
}

void forget_member(const Member& member, RuleContext& context) {
  context.dependents().of(&member, nullptr);
  context.erase<Member>(member_key(member.pool, member.provider_id));
}

}  // namespace

void set_member(const std::string& pool, const std::string& provider_id, bool is_current, RuleContext& context) {
  const auto* known = context.view.scope.find<Member>(member_key(pool, provider_id));
  MemberUpdate update{known != nullptr ? *known : Member{pool, provider_id, context.view.now}, context};
  if (known == nullptr) update.note_added();
  update.set_current(is_current);
  update.finish(known);
}

void update_member(const std::string& key, RuleContext& context) {
  const auto* known = context.view.scope.find<Member>(key);
  MemberUpdate{*known, context}.finish(known);
}

void put_member(Member member, RuleContext& context) {
  const std::string key = member_key(member.pool, member.provider_id);
  const auto* known = context.view.scope.find<Member>(key);
  context.dependents().of(known, &member);
  if (counted_node(known) != counted_node(&member))
    note_node_change(member.pool, counted_node(known), counted_node(&member), context);
  context.put(key, std::move(member));
}

void forget_departed_members(const Pool& pool, RuleRun& run) {
  const ClusterView& view = run.context.view;
  std::vector<const Member*> expired;
  for (const std::string_view provider_id : run.subjects([&] { return member_ids_of(pool, view.scope); })) {
    const Member* member = find_member(pool, provider_id, view.scope);
    if (member == nullptr || !member->retired_at || member->node) continue;
    const Timestamp left_at = std::max(*member->retired_at, member->deleted_at.value_or(Timestamp{}));
    if (!run.lasts_until(left_at + departed_member_life, provider_id)) expired.push_back(member);
  }
  for (const Member* member : expired) forget_member(*member, run.context);
}

void forget_members(const Pool& pool, RuleContext& context) {
  for (const std::string_view provider_id : member_ids_of(pool, context.view.scope))
    forget_member(*find_member(pool, provider_id, context.view.scope), context);
}

void check_counts(const Pool& pool, const ClusterView& view) {
  const PoolNodes nodes = resolve_nodes(pool, view);
  const CurrentMembers& counts = view.scope.index().counts_of(pool.meta.name);
  check_invariant(counts.joined == nodes.joined() && counts.ready == nodes.ready,
                  "the counts of the pool's members differ from a recount");
}

}  // namespace poolbook
