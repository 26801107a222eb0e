#include "store/index/pool_layout.h"

#include <span>

#include "store/entries.h"

namespace poolbook::pool_layout {
namespace {

constexpr std::size_t ready_bit = 1;
constexpr std::size_t cordoned_bit = 2;
constexpr std::size_t node_bit = 4;

Count take_count(std::string_view& bytes) {
  const auto count = static_cast<Count>(number_in(bytes));
  bytes.remove_prefix(number_bytes);
  return count;
}

}  // namespace

std::string summary_prefix() { return section.key().raw("p").string(); }

std::string summary_list(const PoolId& pool) {
  return Key{}.raw(summary_prefix()).name(pool.ns).name(pool.name).string();
}

std::vector<std::string> encode_summary(const ClusterId& cluster, const std::string& encoded_facts,
                                        const MemberCounts& counts) {
  const auto number = [](Count count) { return Key{}.add(static_cast<std::uint64_t>(count)).string(); };
  std::vector items{cluster.text(), encoded_facts,
                    number(counts.instances) + number(counts.joined) + number(counts.ready)};
  for (const auto& [version, count] : counts.by_version) items.push_back(number(count) + version);
  return items;
}

IndexedPool decode_summary(const std::vector<std::string_view>& items) {
  std::string_view numbers = items.at(2);
  IndexedPool pool{.cluster = ClusterId::from_text(items[0]),
                   .facts = std::get<Pool>(decode_entry(items[1])),
                   .counts = {take_count(numbers), take_count(numbers), take_count(numbers)}};
  for (std::string_view item : std::span{items}.subspan(3)) {
    const Count count = take_count(item);
    pool.counts.by_version.emplace(item, count);
  }
  return pool;
}

std::string chunk_list(const PoolId& pool, Rows rows, std::string_view chunk) {
  return section.key().byte(static_cast<std::size_t>(rows)).name(pool.ns).name(pool.name).name(chunk).string();
}

std::string encode_row(const MemberRow& row) {
  Key bytes = Key{}.name(row.provider_id);
  if (const auto& node = row.node) {
    bytes.byte(node_bit | (node->ready ? ready_bit : 0) | (node->cordoned ? cordoned_bit : 0));
    bytes.name(node->ref.name).name(node->ref.uid).name(node->version).raw(node->zone);
  } else if (row.listed_at) {
    bytes.byte(0).add(*row.listed_at);
  }
  return bytes.string();
}

MemberRow decode_row(std::string_view bytes) {
  MemberRow row{.provider_id = std::string{take_name(bytes)}};
  if (bytes.empty()) return row;
  const std::size_t flags = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  if ((flags & node_bit) == 0) {
    row.listed_at = time_in(bytes);
    return row;
  }
  row.node = {.ref = {std::string{take_name(bytes)}, std::string{take_name(bytes)}},
              .version = std::string{take_name(bytes)},
              .zone = std::string{bytes},
              .ready = (flags & ready_bit) != 0,
              .cordoned = (flags & cordoned_bit) != 0};
  return row;
}

// The key of a CloudGroup is its name and its source.
std::string context_list(std::string_view scope, std::string_view name) {
  return section.key().raw("c").name(scope).name(scope == cloud_scope ? name.substr(0, name.find('/')) : name).string();
}

}  // namespace poolbook::pool_layout
