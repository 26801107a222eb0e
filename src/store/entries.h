#pragma once

// The bytes of what the indexes hold. Decoding throws StoreError if they are damaged.

#include <functional>
#include <string>
#include <string_view>

#include "model/history.h"
#include "model/state.h"

namespace poolbook {

[[nodiscard]] std::string encode_entry(const StateEntry& entry);
[[nodiscard]] StateEntry decode_entry(std::string_view bytes);

[[nodiscard]] std::string encode_history_item(const HistoryItem& item);
[[nodiscard]] HistoryItem decode_history_item(std::string_view bytes);

// Says which entries of a scope are wanted, before the cost of decoding them is paid.
using EntryFilter = std::function<bool(std::size_t table, std::string_view key)>;

[[nodiscard]] std::string encode_scope(const Scope& scope);
[[nodiscard]] Scope decode_scope(std::string_view bytes);
// Decodes and visits the entries of an encoded scope that `wanted` lets through, or all if it is empty.
void for_each_entry_in(std::string_view bytes, const EntryFilter& wanted,
                       const std::function<void(const std::string& key, StateEntry entry)>& visit);

}  // namespace poolbook
