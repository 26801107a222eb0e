#include "projections/kinds/revisions.h"

#include "model/digest.h"
#include "projections/kinds/member_rows.h"
#include "projections/kinds/membership.h"
#include "projections/kinds/pool_kind.h"
#include "projections/operations/follow.h"

namespace poolbook {
namespace {

// A pool that is older than this when it is first seen may have had other templates.
constexpr std::chrono::minutes longest_first_sight{1};

std::string revision_of(const PoolMemory* memory) {
  constexpr std::size_t revision_bytes = 8;
  if (memory == nullptr || memory->changed_template.empty()) return "";
  Sha256 hash;
  for (const auto& [field, value] : memory->changed_template) hash.update(bytes_of(digest_of_parts({field, value})));
  return to_hex(bytes_of(hash.finish()).substr(0, revision_bytes));
}

// A member that came to light together with the new template can be from either side of the change.
void doubt_members_found_with(const Pool& pool, const PoolMemory& revised, Timestamp since, RuleContext& context) {
  for (const Member* known : current_members(pool, context.view.scope)) {
    if (known->listed_at < since) continue;
    Member member = *known;
    member.revision = revision_of(&revised);
    member.revision_known = false;
    put_member(std::move(member), context);
  }
}

// Moves the pool to its next revision, and returns the rollout that this calls for. The fields must differ.
Operation revise(const Pool& pool, const FieldValues& before, const FieldValues& after, RuleContext& context) {
  Operation rollout{.type = Operation::Type::rollout,
                    .pool = context.view.subject(pool),
                    .opened_by = context.world.state.journal_seq(),
                    .fields = differing_fields(before, after)};
  rollout.old_value.text = value_of(before, rollout.fields.front());
  rollout.new_value.text = value_of(after, rollout.fields.front());

  PoolMemory memory = memory_of(pool.key(), context.view.scope);
  for (const std::string& field : rollout.fields) {
    const auto [first, is_new] = memory.first_template.try_emplace(field, value_of(before, field));
    memory.changed_template[field] = value_of(after, field);
    if (first->second != value_of(after, field)) continue;
    memory.changed_template.erase(field);
    memory.first_template.erase(first);
  }
  if (const std::optional<Timestamp> gap_start = context.world.trigger.found_after)
    doubt_members_found_with(pool, memory, *gap_start + Duration{1}, context);
  memory.revised_at = context.view.now;
  memory.revised_by = rollout.opened_by;
  context.put(pool.key().text(), std::move(memory));
  context.unsettled().pools.insert(pool.key());

  HistoryItem item = change_behind(rollout);
  item.cluster = context.view.name;
  context.add_history(std::move(item));
  return rollout;
}

// Without a new generation, only redaction or a change of API version can have made the fields differ.
bool has_new_template(const auto& before, const auto& after) {
  return before.template_fields != after.template_fields &&
         (!before.generation || before.generation != after.generation);
}

std::optional<Timestamp> rollout_time_of(const Pool& pool) {
  return pool.rollout_after ? std::optional{pool.rollout_after->time} : std::nullopt;
}

}  // namespace

PoolMemory memory_of(const PoolKey& pool, const Scope& cluster) {
  const auto* memory = cluster.find<PoolMemory>(pool);
  return memory != nullptr ? *memory : PoolMemory{};
}

void follow_template(const Pool* before, const Pool& after, RuleContext& context) {
  const Timestamp now = context.view.now;
  const std::optional<Timestamp> rollout_time = rollout_time_of(after);
  if (before == nullptr) {
    const Timestamp created_at = after.meta.created_at;
    context.put(after.key().text(), PoolMemory{.revised_at = created_at + longest_first_sight >= now ? created_at : now,
                                               .revised_by = context.cause(),
                                               .rolled_after = rollout_time <= now ? rollout_time : std::nullopt,
                                               .rollout_asked_by = context.cause()});
    return;
  }
  if (rollout_time_of(*before) != rollout_time) {
    PoolMemory memory = memory_of(after.key(), context.view.scope);
    memory.rolled_after.reset();
    memory.rollout_asked_by = context.cause();
    context.put(after.key().text(), std::move(memory));
    context.unsettled().pools.insert(after.key());
  }
  if (has_new_template(*before, after))
    open_rollout(revise(after, before->template_fields, after.template_fields, context), *before, after, context);
}

void follow_template(const Pool& pool, const InfraPool& before, const InfraPool& after, RuleContext& context) {
  if (has_new_template(before, after))
    open_rollout(revise(pool, before.template_fields, after.template_fields, context), pool, pool, context);
}

void follow_rollout_after(const Pool& pool, RuleRun& run) {
  RuleContext& context = run.context;
  if (!pool.rollout_after) return;
  const auto& [time, field] = *pool.rollout_after;
  PoolMemory memory = memory_of(pool.key(), context.view.scope);
  if (memory.rolled_after == time || run.lasts_until(time)) return;
  memory.rolled_after = time;
  context.put(pool.key().text(), memory);
  Operation rollout = revise(pool, {}, {{field, format_time(time)}}, context);
  rollout.asked_by = memory.rollout_asked_by;
  open_rollout(std::move(rollout), pool, pool, context);
  settle_members(context.world);
}

void set_revision(Member& member, Timestamp made_at, const Scope& cluster) {
  const auto* memory = cluster.find<PoolMemory>(member.pool);
  // An object's creation is dated in whole seconds.
  member.revision_known = memory != nullptr && made_at + std::chrono::seconds{1} > memory->revised_at;
  // One that is found long after it was made came in a gap, as may the template.
  const bool was_found_late = made_at + longest_first_sight < member.listed_at;
  member.revision = member.revision_known || was_found_late ? revision_of(memory) : "";
}

void set_freshness(Member& member, const Pool& pool, const Scope& cluster) {
  const auto* memory = cluster.find<PoolMemory>(member.pool);
  const std::string revision = revision_of(memory);
  // Not every change of a control plane's config calls for new Machines, and only its controller can tell which does.
  if (pool.reported.all_up_to_date && memory != nullptr && pool.meta.changed_by >= memory->revised_by) {
    member.revision = revision;
    member.revision_known = true;
  }
  const Freshness by_revision = member.revision != revision ? Freshness::outdated
                                : member.revision_known     ? Freshness::current
                                                            : Freshness::unknown;
  member.freshness = kind_of(pool).freshness_of(member, by_revision, pool, cluster);
}

}  // namespace poolbook
