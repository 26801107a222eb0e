#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/submission.h"
#include "store/store.h"

namespace poolbook {

class BucketUpkeep;
class DeliveryTally;
class Heartbeats;
class Monitor;
class Replica;
class Retention;
class Signer;
class Writer;
struct Eraser;
struct WriterHealth;

// The parts of the process that routes work with.
struct Service {
  Store& store;
  Writer* writer = nullptr;              // Null where the store is only read, and with a bucket.
  Replica* replica = nullptr;            // Null without a bucket.
  const BucketUpkeep* upkeep = nullptr;  // Null without a bucket.
  Signer* signer = nullptr;              // Null where nothing is signed.
  Retention* retention = nullptr;        // Null where the store is only read.
  Sink* intake = nullptr;  // What callers post goes through this to the writer. Null where the store is only read.
  const Eraser* eraser = nullptr;  // Null except in a server.
  Monitor* monitor = nullptr;      // Null except in a server.
  // Null except in a server. It only spares parsing: what a body gives is the same, whoever sent what before.
  Heartbeats* heartbeats = nullptr;

  const DeliveryTally* deliveries = nullptr;  // Set wherever there is a monitor.

  // Returns nothing unless this process is the writer now.
  [[nodiscard]] std::optional<WriterHealth> writer_health() const;
  // Returns the newest snapshot, with any reason that this process knows why it may not show the present.
  [[nodiscard]] ReadSnapshot read() const;
  // Returns the reasons to send requests to another replica. Anyone may read them, so they name no namespace, cluster
  // or file. A gap in coverage is no reason: every replica has it, and history is wanted most just then. With
  // `for_queries`, neither a failing writer nor an unreachable or damaged bucket is a reason.
  [[nodiscard]] std::vector<std::string> reasons_not_ready(bool for_queries = false) const;
};

}  // namespace poolbook
