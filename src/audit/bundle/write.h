#pragma once

#include <set>

#include "audit/exports/stream.h"
#include "audit/signer.h"

namespace poolbook {

// Sends the bundle of what the filter lets through, under the checkpoint of all of `snapshot`. It can also be held
// against an older checkpoint whose size is among `older_sizes`, none of which may be under the store's floor.
void write_bundle(const ReadSnapshot& snapshot, const EventFilter& filter, const Signer& signer,
                  const std::set<std::uint64_t>& older_sizes, const TextSink& sink);

}  // namespace poolbook
