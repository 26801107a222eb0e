#include "ingest/files/allowance.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/limits.h"
#include "model/submission.h"

namespace poolbook {
namespace {

constexpr std::size_t bytes_held_for_item = 4096;
constexpr std::size_t bytes_held_for_value = 48;
// Less than a server has for all requests, so that one within the limits gets its turn.
constexpr std::size_t most_bytes_held = 7 * max_request_bytes;

// An import's batches count each item at its size, and must pass.
static_assert(max_request_bytes / sizeof(Item) <= max_request_items);

// In blocks of a fixed size, which the compiler counts with vector instructions.
std::size_t commas_in(std::string_view text) {
  constexpr std::size_t block = 128;
  std::size_t count = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    unsigned char in_block = 0;
    for (std::size_t at = 0; at < block; ++at) in_block += text[at] == ',' ? 1 : 0;
    count += in_block;
  }
  return count + static_cast<std::size_t>(std::ranges::count(text, ','));
}

}  // namespace

ByteSource Allowance::unpacked(std::string_view bytes) {
  return [this, source = decompressed(memory_bytes(bytes))](std::span<char> out) {
    const std::size_t count = source(out);
    count_text({out.data(), count});
    return count;
  };
}

void Allowance::count_text(std::string_view text) {
  bytes_ += text.size();
  values_ += commas_in(text);
  check();
}

void Allowance::count_items(std::size_t count) {
  items_ += count;
  check();
}

bool Allowance::keeps_unreadable() {
  if (++unreadable_ <= unreadable_to_keep_) return true;
  count_items(1);
  return false;
}

std::string Allowance::further_unreadable() const {
  if (unreadable_ <= unreadable_to_keep_) return {};
  return fmt::format("{} more of its parts cannot be read", unreadable_ - unreadable_to_keep_);
}

void Allowance::check() const {
  if (bytes_ > max_request_bytes) {
    throw LimitError(
        fmt::format("the request is over the limit of {} MiB after decompression", max_request_bytes / mebibyte));
  }
  if (values_ > max_request_values) {
    throw LimitError(fmt::format("the request is over the limit of {} comma-separated values", max_request_values));
  }
  if (items_ > max_request_items) {
    throw LimitError(fmt::format("the request is over the limit of {} events and objects", max_request_items));
  }
  if (hold_) hold_(std::min(most_bytes_held, bytes_ + values_ * bytes_held_for_value + items_ * bytes_held_for_item));
}

}  // namespace poolbook
