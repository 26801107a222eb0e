#include "recorder/base_index.h"

#include "codec/changes.h"
#include "projections/placement.h"
#include "recorder/identity.h"
#include "store/index/index.h"
#include "store/log/log.h"

namespace poolbook {

void index_base(const ReadSnapshot& snapshot, const Base& base, const State& state, Batch& batch) {
  put_base(batch, base);
  const Indexes indexes = make_indexes();
  for (const auto& index : indexes) {
    index->seed_copies(state, base.last.seq, batch);
    index->seed(state, base.last.seq, batch);
  }
  LogReader log{snapshot};
  for (const auto& [seq, leaf] : base.events) {
    const Event event = log.event(seq);
    const Change change = decode_change(event);
    const auto* version = std::get_if<Version>(&change);
    const ObjectId* object = version != nullptr ? &version->id : nullptr;
    const Placement placement = place(change, state);
    const std::optional<Identity> identity = identity_of(event, change);
    for (const auto& index : indexes)
      index->seed_event({event.envelope, change, object, placement, leaf, identity}, state, batch);
  }
}

}  // namespace poolbook
