#include "ingest/files/request_budget.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/limits.h"
#include "model/submission.h"

namespace poolbook {
namespace {

constexpr std::size_t bytes_held_for_item = 3072;
constexpr std::size_t bytes_held_for_value = 48;

// An import's batches count each item at its size, and must pass.
static_assert(max_request_bytes / sizeof(Item) <= max_request_items);

// Counts in blocks of a fixed size, for which the compiler uses vector instructions.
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

template <class T>
std::size_t bytes_of_list(const std::vector<T>& list) {
  return list.capacity() * sizeof(T);
}

template <class T>
std::size_t bytes_of_lists_in(const T& facts) {
  constexpr std::size_t bytes_for_label = 112;
  std::size_t bytes = 0;
  if constexpr (requires { facts.meta; }) bytes += bytes_of_list(facts.meta.finalizers);
  if constexpr (requires { facts.labels; }) bytes += facts.labels.size() * bytes_for_label;
  if constexpr (requires { facts.conditions; }) bytes += bytes_of_list(facts.conditions);
  if constexpr (requires { facts.addresses; }) bytes += bytes_of_list(facts.addresses);
  if constexpr (requires { facts.taints; }) bytes += bytes_of_list(facts.taints);
  if constexpr (requires { facts.provider_ids; }) bytes += bytes_of_list(facts.provider_ids);
  if constexpr (requires { facts.reported; }) bytes += bytes_of_list(facts.reported.node_refs);
  if constexpr (requires { facts.instances; }) bytes += bytes_of_list(facts.instances);
  if constexpr (std::is_same_v<T, HealthCheck>) {
    bytes += bytes_of_list(facts.node_conditions) + bytes_of_list(facts.machine_conditions);
    if (facts.selector) bytes += bytes_of_list(facts.selector->requirements);
  }
  return bytes;
}

std::size_t bytes_of_facts(const Item& item) {
  constexpr std::size_t copies = 2;  // The rules copy an object's facts as they take them in.
  const Version* version = version_in(item);
  if (version == nullptr) return 0;
  return copies * std::visit([](const auto& facts) { return bytes_of_lists_in(facts); }, version->facts);
}

void hold_within_limit(const HoldBytes& hold, std::size_t total) {
  if (total > max_request_memory) {
    throw LimitError(fmt::format("the request needs more than the limit of {} MiB of memory: send it in parts",
                                 max_request_memory / mebibyte));
  }
  if (hold) hold(total);
}

}  // namespace

void bound_building(Submission& submission, HoldBytes hold) {
  constexpr std::size_t bytes_beside_item = 1792;  // Its strings, its identity, and its keys' places in RocksDB.
  std::size_t own = submission.bytes() + submission.items.size() * bytes_beside_item;
  for (const Item& item : submission.items) own += bytes_of_facts(item);
  submission.hold_built = [own, hold = std::move(hold)](std::size_t built) { hold_within_limit(hold, own + built); };
}

void RequestBudget::count_facts(const Item& item) {
  facts_bytes_ += bytes_of_facts(item);
  check();
}

ByteSource RequestBudget::unpacked(std::string_view bytes) {
  return [this, source = decompressed(memory_bytes(bytes))](std::span<char> out) {
    const std::size_t count = source(out);
    count_text({out.data(), count});
    return count;
  };
}

void RequestBudget::count_text(std::string_view text) {
  bytes_ += text.size();
  values_ += commas_in(text);
  check();
}

void RequestBudget::count_items(std::size_t count) {
  items_ += count;
  check();
}

bool RequestBudget::keeps_unreadable() {
  if (++unreadable_ <= unreadable_to_keep_) return true;
  count_items(1);
  return false;
}

std::string RequestBudget::further_unreadable() const {
  if (unreadable_ <= unreadable_to_keep_) return {};
  return fmt::format("{} more of its parts cannot be read", unreadable_ - unreadable_to_keep_);
}

void RequestBudget::check() const {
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
  const std::size_t dropped = unreadable_ - std::min(unreadable_, unreadable_to_keep_);
  hold_within_limit(hold_,
                    bytes_ + values_ * bytes_held_for_value + (items_ - dropped) * bytes_held_for_item + facts_bytes_);
}

}  // namespace poolbook
