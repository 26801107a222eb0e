#pragma once

// Keys are built from parts that sort as their values do.

#include <cstdint>
#include <string>
#include <string_view>

#include "model/identity.h"
#include "model/names.h"
#include "model/sequence.h"
#include "model/time.h"

namespace poolbook {

class Key {
 public:
  Key& add(std::uint64_t number);
  Key& add(Sequence seq) { return add(seq.value); }
  Key& add(Timestamp time);
  Key& add(const ObjectId& id);
  Key& add(const PoolId& pool) { return name(pool.stored_text()); }
  Key& byte(std::size_t value);
  // Any bytes, closed off so that no name is a prefix of another.
  Key& name(std::string_view text);
  // Bytes as they are, for the end of a key.
  Key& raw(std::string_view bytes);

  operator std::string_view() const { return bytes_; }
  [[nodiscard]] std::string string() const { return bytes_; }

 private:
  friend struct Section;
  std::string bytes_;
};

// The base at a floor is kept in the meta family, under `base`, the floor's seq and one of these.
enum class BasePart : char {
  event = 'e',     // seq: the record, whole
  frontier = 'f',  // the hashes
  scope = 's',     // name: the whole scope
};
[[nodiscard]] inline Key base_key(Sequence floor) { return Key{}.raw("base").add(floor); }
[[nodiscard]] inline Key base_key(Sequence floor, BasePart part) {
  return base_key(floor).byte(static_cast<std::size_t>(part));
}

// These read the eight bytes at the front, and throw StoreError if there are fewer.
[[nodiscard]] std::uint64_t number_in(std::string_view bytes);
[[nodiscard]] inline Sequence sequence_in(std::string_view bytes) { return {number_in(bytes)}; }
[[nodiscard]] Timestamp time_in(std::string_view bytes);

// Takes what Key::name added off the front.
std::string_view take_name(std::string_view& bytes);

inline constexpr std::size_t number_bytes = 8;

}  // namespace poolbook
