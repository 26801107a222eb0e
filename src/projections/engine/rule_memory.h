#pragma once

// Typed memory for rules. A rule declares a flat struct with BOOST_DESCRIBE_STRUCT, and keeps a list of them in a
// MemorySlot. The state stores each member under its name, so members can be added and reordered freely.

#include <algorithm>
#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>
#include <string>
#include <vector>

#include "projections/engine/rule_context.h"

namespace poolbook {

template <class Row>
struct MemorySlot {
  std::string_view name;
  Count version = 1;  // Raise this when a member changes its meaning. Memory of another version is forgotten.
};

namespace rule_memory {

inline void write(MemoryColumn& column, const std::string& text) { column.texts.push_back(text); }
inline void write(MemoryColumn& column, Count number) { column.numbers.push_back(number); }
inline void write(MemoryColumn& column, Sequence seq) { write(column, static_cast<Count>(seq.value)); }
inline void write(MemoryColumn& column, Duration duration) { write(column, duration.count()); }
inline void write(MemoryColumn& column, Timestamp time) { write(column, time.time_since_epoch()); }

template <class T>
void read(const MemoryColumn& column, std::size_t row, T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    value = column.texts.at(row);
  } else if constexpr (std::is_same_v<T, Timestamp>) {
    value = Timestamp{Duration{column.numbers.at(row)}};
  } else if constexpr (std::is_same_v<T, Sequence>) {
    value = {static_cast<std::uint64_t>(column.numbers.at(row))};
  } else {
    value = static_cast<T>(column.numbers.at(row));
  }
}

template <class Row>
using Members = boost::describe::describe_members<Row, boost::describe::mod_public>;

}  // namespace rule_memory

// Returns no rows if `memory` is null. A member that was not stored keeps its default.
template <class Row>
[[nodiscard]] std::vector<Row> rows_of(const MemorySlot<Row>& slot, const RuleMemory* memory) {
  if (memory == nullptr || memory->version != slot.version) return {};
  std::vector<Row> rows(static_cast<std::size_t>(memory->rows));
  boost::mp11::mp_for_each<rule_memory::Members<Row>>([&](auto member) {
    const auto column = std::ranges::find(memory->columns, std::string_view{member.name}, &MemoryColumn::name);
    if (column == memory->columns.end()) return;
    for (std::size_t row = 0; row < rows.size(); ++row) rule_memory::read(*column, row, rows[row].*member.pointer);
  });
  return rows;
}

// Stores the rows under `key` in the context's cluster. Storing none erases the entry.
template <class Row>
void put_rows(const MemorySlot<Row>& slot, const std::string& key, const std::vector<Row>& rows, RuleContext& context) {
  if (rows.empty()) return context.erase<RuleMemory>(key);
  RuleMemory memory{.version = slot.version, .rows = std::ssize(rows)};
  boost::mp11::mp_for_each<rule_memory::Members<Row>>([&](auto member) {
    MemoryColumn& column = memory.columns.emplace_back(MemoryColumn{.name = member.name});
    for (const Row& row : rows) rule_memory::write(column, row.*member.pointer);
  });
  context.put(key, std::move(memory));
}

}  // namespace poolbook
