#pragma once

#include <map>
#include <optional>

#include "store/record.h"
#include "store/store.h"

namespace poolbook {

// An object's newest version, which the next is stored against.
struct Predecessor {
  Sequence seq;
  unsigned depth = 0;
  Data data;
};

// The depth at which the version after `previous` is stored.
[[nodiscard]] unsigned depth_after(const Predecessor& previous);

// Adds an event to the batch. `previous` has no data if the event is not a later version of something.
void put_event(Batch& batch, const Event& event, const Digest& leaf, const Predecessor& previous);

// Reads events. Quickest in the order of the log, as it keeps each object's last version. Not thread-safe.
// Throws StoreError if an event is missing or damaged.
class LogReader {
 public:
  // Keeps a reference to `reading`.
  explicit LogReader(const StoreReading& reading) : scan_(reading.scan(Family::log, "")), reading_(reading) {}

  // Cheap: it leaves the data packed.
  [[nodiscard]] Record record(Sequence seq);
  [[nodiscard]] Event unpack(Record record);
  [[nodiscard]] Event event(Sequence seq) { return unpack(record(seq)); }

 private:
  [[nodiscard]] Data take_data(Sequence seq);
  [[nodiscard]] Data take_kept(Sequence seq);
  void keep(Sequence seq, const Data& data);

  Scan scan_;
  const StoreReading& reading_;
  std::optional<Sequence> position_;
  std::map<Sequence, Data> kept_;
  std::size_t kept_bytes_ = 0;
};

}  // namespace poolbook
