#include "recorder/indexer.h"

#include "codec/changes.h"
#include "projections/placement.h"
#include "projections/pool_sheet.h"
#include "recorder/base_index.h"
#include "recorder/identity.h"
#include "store/index/evidence_index.h"
#include "store/index/history_index.h"
#include "store/index/object_index.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

// With what the rules and the writer keep beside them. Measured, and rounded up.
constexpr std::size_t bytes_for_entry = 768;
constexpr std::size_t bytes_for_scope = 4096;

// The Recorder marks such a deletion as superseded, but logs of format 1 hold them unmarked.
bool ends_another_life(const Version& version, const State& state) {
  const Presence* known = version.deleted ? state.presence(version.id) : nullptr;
  return known != nullptr && !known->uid.empty() && !version.uid.empty() && known->uid != version.uid;
}

}  // namespace

Indexer::Indexer(const ReadSnapshot& reading, Head head)
    : head_(head), projector_(load_base(reading, head.seq), head.seq), frontier_(reading, head.seq.value) {}

void Indexer::add(const Envelope& envelope, Change& change, const Digest& leaf, const std::optional<Identity>& identity,
                  Batch& batch) {
  const Placement placement = place(change, state());
  file(envelope, placement, leaf, identity, batch);
  if (const auto* version = std::get_if<Version>(&change); version != nullptr && !ends_another_life(*version, state()))
    index_version(batch, envelope, version->id, placement);
  index_evidence(batch, envelope, change);

  projector_.apply(envelope, change);
  if (may_change_sheets(change)) file_sheets(batch);
  if (const auto* finding = std::get_if<Finding>(&change)) index_derived(batch, *finding);
  if (const auto* coverage = std::get_if<Coverage>(&change))
    index_coverage(batch, *state().coverage(coverage->source.text()), envelope.seq);
  if (auto* action = std::get_if<Action>(&change)) {
    Action& latest = changed_actions_[action->opened_by];
    latest = std::move(*action);
  }
}

void Indexer::add_unchanged(const Envelope& envelope, const Version& like, const Digest& leaf,
                            const std::optional<Identity>& identity, Batch& batch) {
  const Placement placement = place(like, state());
  file(envelope, placement, leaf, identity, batch);
  index_version(batch, envelope, like.id, placement);
  Change nothing;
  projector_.apply(envelope, nothing);
}

void Indexer::follow(const Event& event, const Digest& leaf, Batch& batch) {
  // The log says which actions there were, whatever today's rules would propose.
  projector_.catch_up(event.envelope.time, class_of(event.envelope.type) == EventClass::derived);
  Change change = decode_change(event);
  add(event.envelope, change, leaf, identity_of(event, change), batch);
}

void Indexer::file(const Envelope& envelope, const Placement& placement, const Digest& leaf,
                   const std::optional<Identity>& identity, Batch& batch) {
  times_.add(batch, envelope);
  postings_.add(placement, envelope.seq);
  if (identity) index_identity(batch, *identity, envelope.seq);
  frontier_.append(leaf, batch);
  head_ = {envelope.seq, envelope.time};
}

// Whatever a sheet holds, a change of it makes its pool's rules run.
void Indexer::file_sheets(Batch& batch) {
  for (const Unit& unit : projector_.concerned()) {
    if (unit.kind != Unit::Kind::pool) continue;

    sheets_.write(batch, {cluster_of_scope(unit.scope).ns, unit.name}, head_.seq, sheet_of(unit, state()));
  }
}

void Indexer::finish(const ReadSnapshot& reading, Batch& batch) {
  // No deadline: what that tells is filed under the next event, and so belongs to the next commit.
  projector_.settle([](const Change& /*logged*/, Timestamp /*time*/) {});
  file_changes(take_changes(), reading, batch);
  postings_.write(batch);
  for (const auto& [opened_by, action] : std::exchange(changed_actions_, {})) index_derived(batch, action);
}

void Indexer::file_changes(const Changes& changes, const ReadSnapshot& reading, Batch& batch) {
  for (const auto& [known_at, item] : changes.history) {
    if (std::exchange(last_told_at_, known_at) != known_at) ordinal_ = 0;
    index_history(batch, item, known_at, ordinal_++);
    index_pool_topic(batch, item, known_at);
  }
  const std::size_t scopes_before = std::exchange(most_scopes_, std::max(most_scopes_, state().scopes().size()));
  state_growth_ += changes.entries.size() * bytes_for_entry + (most_scopes_ - scopes_before) * bytes_for_scope;
  for (const EntryChange& change : changes.entries) {
    index_revision(batch, change);
    if (change.entry) index_aliases(batch, change.scope, *change.entry, change.seq);
    if (change.entry && change.table == table_of<Operation>())
      index_operation(batch, std::get<Operation>(*change.entry));
    // The rules revise an open action without an event.
    if (change.table != table_of<Action>()) continue;
    if (const auto* open = state().scope(change.scope).find<Action>(change.key))
      changed_actions_[open->opened_by] = *open;
  }
  journal_.write(reading, changes.entries, state(), head_.seq, batch);
}

Sequence rebuild_indexes(Store& store, std::uint64_t events_a_commit) {
  store.start_indexes_afresh();
  Batch batch = store.batch();
  index_base(store.read(), batch);
  store.commit(std::exchange(batch, store.batch()));
  const ReadSnapshot reading = store.read();
  LogReader log{reading};
  Indexer indexer{reading, reading.floor()};
  std::uint64_t count = 0;
  const auto commit = [&] {
    indexer.finish(store.read(), batch);
    store.commit(std::exchange(batch, store.batch()));
    count = 0;
  };
  for (; indexer.head().seq < reading.head().seq; ++count) {
    Record record = log.record(log.following(indexer.head().seq));
    if (count >= events_a_commit && class_of(record.envelope.type) != EventClass::derived) commit();
    const Digest leaf = record.leaf;
    indexer.follow(log.unpack(std::move(record)), leaf, batch);
  }
  if (count != 0) commit();
  store.mark_indexes_current();
  return reading.head().seq;
}

}  // namespace poolbook
