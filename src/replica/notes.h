#pragma once

// Only the writer appends, but every process must put on record who read from it. The others leave notes in the bucket.

#include "model/submission.h"
#include "replica/bucket.h"

namespace poolbook {

// Leaves a note of `items`, which are `access.*` inputs. Throws StoreError.
void leave_access_note(Bucket& bucket, const std::vector<Item>& items);

// Logs the notes that are waiting, and removes them. Takes nothing from them but `access.*` events.
void log_access_notes(Bucket& bucket, Sink& writer);

}  // namespace poolbook
