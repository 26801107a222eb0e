#pragma once

#include "recorder/recorder.h"

namespace poolbook {

// What the Writer does between two submissions, when it is not busy.
inline void commit(Recorder& recorder, Store& store) {
  const std::optional<Batch> batch = recorder.seal();
  if (!batch) return;
  store.commit(*batch);
  recorder.confirm();
}

}  // namespace poolbook
