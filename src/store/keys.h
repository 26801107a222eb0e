#pragma once

// Keys are built from parts that sort as their values do.

#include <cstdint>
#include <string>
#include <string_view>

#include "model/names.h"
#include "model/sequence.h"
#include "model/time.h"

namespace poolbook {

// The first byte of a key, outside the log and the identities.
enum class Section : char {
  // In the state family.
  journal = 'j',      // scope, seq, table, key: the entry, or nothing if it was erased
  scope_copy = 'c',   // scope, seq: the whole scope
  scope_names = 'n',  // the name, bare
  // In the lookup family.
  time = 't',   // time, seq: for every 32nd event, how long before it those since the last such one were
  sheet = 's',  // pool, seq: see pool_sheets.h
  // In the index family.
  tree = 'm',        // level, index: the hash of a complete subtree
  version = 'v',     // object, seq: its cluster
  pool = 'p',        // pool, seq: its events in the commit that they end with
  cluster = 'q',     // cluster, seq: likewise
  history = 'h',     // stream, time, seq, ordinal: the item
  action = 'a',      // the seq that opened it: the action as it stands
  finding = 'f',     // likewise
  operation = 'r',   // the seq that opened it, type: likewise
  coverage = 'g',    // source, time, seq: the coverage from then on
  derived_id = 'i',  // the id of an action or a finding, the seq that opened it
  // In the index family too: see timeline_index.h.
  member_change = 'u',  // pool, time, seq, ordinal: the MemberChange
  pool_mark = 'x',      // likewise: the TimelineMark as it stands
  // And these: see object_index.h.
  alias = 'l',     // alias, cluster, table, name: the last seq that showed it, its pool and its provider ID
  revision = 'k',  // cluster, table, name, owner, seq: for each entry of the journal
  // And these: see evidence_index.h.
  evidence = 'e',       // topic, seq
  evidence_time = 'o',  // topic, when it occurred, seq
  pool_topic = 'w',     // pool, topic: the last seq that showed it, and an instance's provider ID
};

class Key {
 public:
  Key() = default;
  explicit Key(Section section) {
    bytes_.reserve(112);  // Few keys are longer.
    bytes_ += static_cast<char>(section);
  }

  Key& add(std::uint64_t number);
  Key& add(Sequence seq) { return add(seq.value); }
  Key& add(Timestamp time);
  Key& add(const ObjectId& id);
  // Any bytes, closed off so that no name is a prefix of another.
  Key& name(std::string_view text);
  // Bytes as they are, for the end of a key.
  Key& raw(std::string_view bytes);

  operator std::string_view() const { return bytes_; }
  [[nodiscard]] std::string string() const { return bytes_; }

 private:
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
  return base_key(floor).raw(std::string(1, static_cast<char>(part)));
}

// Read the eight bytes at the front.
[[nodiscard]] std::uint64_t number_in(std::string_view bytes);
[[nodiscard]] inline Sequence sequence_in(std::string_view bytes) { return {number_in(bytes)}; }
[[nodiscard]] Timestamp time_in(std::string_view bytes);

// Takes what Key::name added off the front.
std::string_view take_name(std::string_view& bytes);

inline constexpr std::size_t number_bytes = 8;

}  // namespace poolbook
