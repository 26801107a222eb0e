#include "ingest/files/batcher.h"

#include <algorithm>
#include <utility>

#include "model/limits.h"

namespace poolbook {
namespace {

std::size_t bytes_of(const Entry& entry) {
  std::size_t bytes = 0;
  for (const Item& item : entry.items) {
    const auto* input = std::get_if<Input>(&item);
    bytes += sizeof(Item) + (input != nullptr ? input->event.data->size() : 0);
  }
  return std::max(bytes, entry.line.size() + 1);
}

// Counts the inputs that can be accepted without moving the clock.
std::size_t count_stateless(const std::vector<Entry>& entries) {
  std::size_t count = 0;
  for (const Entry& entry : entries) {
    count += static_cast<std::size_t>(std::ranges::count_if(entry.items, [](const Item& item) {
      const auto* input = std::get_if<Input>(&item);
      return input != nullptr && !moves_clock(input->event.envelope.type);
    }));
  }
  return count;
}

}  // namespace

void Batcher::add(Entry entry) {
  if (failure_) std::rethrow_exception(failure_);
  if (entry.ignored) {
    ++receipt_.ignored;
    return;
  }
  const std::size_t bytes = bytes_of(entry);
  if (bytes_ + bytes > max_request_bytes) send();
  bytes_ += bytes;
  entries_.push_back(std::move(entry));
  if (bytes_ < target_bytes_) return;
  try {
    send();
  } catch (const AllLateError&) {
    target_bytes_ = 2 * bytes_;  // What follows may reach past the clock.
  }
}

void Batcher::finish() {
  if (failure_) std::rethrow_exception(failure_);
  send();
  wait_until(0);
}

void Batcher::flush() noexcept {
  if (entries_.empty()) return;
  try {
    finish();
  } catch (const AllLateError&) {
    return;  // The entries are kept, as in `add`.
  } catch (...) {
    failure_ = std::current_exception();
  }
}

// Sends even an empty batch: its receipt tells the log's last seq.
void Batcher::send() {
  wait_until(max_in_flight - 1);
  if (has_timely_state_) {
    storing_.push_back(send_(std::exchange(entries_, {}), false));
  } else {
    const Receipt receipt = send_(entries_, true).get();  // A copy, since a refused batch is sent again.
    // Late state is accepted only beside some that is not.
    has_timely_state_ = receipt.late > 0 || receipt.accepted > count_stateless(entries_);
    receipt_ += receipt;
    entries_.clear();
  }
  bytes_ = 0;
  target_bytes_ = default_bytes;
}

void Batcher::wait_until(std::size_t left) {
  const auto is_done = [](const std::future<Receipt>& stored) {
    return stored.wait_for(Duration{}) == std::future_status::ready;
  };
  while (storing_.size() > left || (!storing_.empty() && is_done(storing_.front()))) {
    std::future<Receipt> oldest = std::move(storing_.front());
    storing_.pop_front();
    receipt_ += oldest.get();
  }
}

}  // namespace poolbook
