#pragma once

// How pool_index.cc stores pools for pool_reader.cc to read. All is in lists of versioned_lists.h.

#include <string>
#include <string_view>
#include <vector>

#include "store/index/pool_index.h"

namespace poolbook::pool_layout {

inline constexpr Section section{Family::lookup, 's', origin_of_list_version};

// A pool's cluster, its facts, its counts, and then a count for each version.
[[nodiscard]] std::string summary_prefix();
[[nodiscard]] std::string summary_list(const PoolId& pool);
[[nodiscard]] std::vector<std::string> encode_summary(const ClusterId& cluster, const std::string& encoded_facts,
                                                      const MemberCounts& counts);
[[nodiscard]] IndexedPool decode_summary(const std::vector<std::string_view>& items);

// A pool's two long lists are each cut into chunks. A chunk is named after its first ID or Node name, except that the
// first has the empty name. Its first item is the name of the next chunk, or empty, and the rest are its rows.
enum class Rows : char { members = 'm', reported = 'r' };
[[nodiscard]] std::string chunk_list(const PoolId& pool, Rows rows, std::string_view chunk);

[[nodiscard]] std::string encode_row(const MemberRow& row);
[[nodiscard]] MemberRow decode_row(std::string_view bytes);

// The entries that PoolReader::load_context gives. An item is an entry's table, key and bytes, and items are sorted.
[[nodiscard]] std::string context_list(std::string_view scope, std::string_view name);

}  // namespace poolbook::pool_layout
