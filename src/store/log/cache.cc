#include "store/log/cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "store/keys.h"
#include "store/log/erasure_state.h"

namespace poolbook {
namespace {

constexpr std::string_view cache_position_key = "cache";

}  // namespace

bool is_shared_cursor(std::string_view key) {
  return key != floor_cursor_key && key != swept_cursor_key && key != unexplained_mark_cursor_key &&
         !is_local_erasure_cursor(key);
}

CachePosition new_cache_position(std::string bucket) {
  std::random_device random;
  return {.id = fmt::format("{:08x}{:08x}", random(), random()), .bucket = std::move(bucket)};
}

std::optional<CachePosition> cache_position(const ReadSnapshot& snapshot) {
  const std::optional<std::string> stored = snapshot.get(Family::meta, cache_position_key);
  if (!stored) return std::nullopt;
  CachePosition position{.segment = {.number = number_in(*stored)}};
  std::string_view rest = std::string_view{*stored}.substr(number_bytes);
  std::ranges::copy(rest.substr(0, sizeof(Digest)), position.segment.hash.begin());
  rest = rest.substr(sizeof(Digest));
  position.id = take_name(rest);
  position.bucket = rest;
  return position;
}

void put_cache_position(Batch& batch, const CachePosition& position) {
  const auto& [number, hash] = position.segment;
  batch.put(Family::meta, cache_position_key,
            Key{}.add(number).raw(bytes_of(hash)).name(position.id).raw(position.bucket));
}

void erase_cache_position(Batch& batch) { batch.erase(Family::meta, cache_position_key); }

void give_cache_new_id(Store& store) {
  CachePosition position = *cache_position(store.read());
  position.id = new_cache_position({}).id;
  store.write([&](Batch& batch) { put_cache_position(batch, position); });
}

std::vector<Cursor> shared_cursors(const ReadSnapshot& snapshot) {
  std::vector<Cursor> cursors;
  for (const auto& [key, value] : snapshot.scan(Family::meta, cursor_key_prefix)) {
    if (is_shared_cursor(key)) cursors.push_back({std::string{key}, std::string{value}});
  }
  return cursors;
}

Segment segment_of(const Batch& batch, Sequence head) {
  Segment segment;
  batch.for_each_put([&](Family family, std::string_view key, std::string_view value) {
    if (family == Family::log) segment.records.emplace_back(value);
    if (family != Family::meta || !key.starts_with(cursor_key_prefix)) return;
    key.remove_prefix(cursor_key_prefix.size());
    if (is_shared_cursor(key)) segment.cursors.push_back({std::string{key}, std::string{value}});
  });
  segment.last = {head.value + segment.records.size()};
  return segment;
}

}  // namespace poolbook
