#pragma once

#include "audit/signer.h"
#include "replica/bucket.h"

namespace poolbook {

// Copies a store's log into an empty bucket, and makes the store a cache of it. Seqs, hashes and proofs stay.
// A move that was cut short is finished. Throws StoreError, and leaves the store and its key as they were, if the
// bucket holds another log.
void move_into_bucket(Store& store, Bucket& bucket, const Signer& signer, Author author);

}  // namespace poolbook
