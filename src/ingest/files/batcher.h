#pragma once

#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <vector>

#include "ingest/files/entry.h"

namespace poolbook {

// Sends entries on in batches of a few MiB. Several are on their way at once, so that the writer never waits.
class Batcher {
 public:
  // Starts storing a batch. It must fail if an earlier batch has, except with AllLateError, so that no hole is left.
  using Send = std::function<std::future<Receipt>(std::vector<Entry> entries, bool refuse_if_all_late)>;

  explicit Batcher(Send send) : send_(std::move(send)) {}

  // Both throw what storing threw, but AllLateError only once no more can be added to the refused batch.
  void add(Entry entry);
  void finish();
  // Stores what has been gathered, however little. A failure is kept for the next `add` or `finish` to throw.
  void flush() noexcept;

  // Returns the sum of all batches that are known to be stored.
  [[nodiscard]] const Receipt& receipt() const { return receipt_; }

 private:
  static constexpr std::size_t default_bytes = std::size_t{4} << 20;
  static constexpr std::size_t max_in_flight = 4;

  void send();
  void wait_until(std::size_t left);

  Send send_;
  std::vector<Entry> entries_;
  std::size_t bytes_ = 0;
  std::size_t target_bytes_ = default_bytes;
  bool has_timely_state_ = false;  // Whether state that is not late has been accepted.
  std::deque<std::future<Receipt>> storing_;
  std::exception_ptr failure_;
  Receipt receipt_;
};

}  // namespace poolbook
