#include "store/entries.h"
#include "store/index/pool_layout.h"

namespace poolbook {
namespace {

// A page starts at a row's place in its chunk, followed by the chunk's name.
template <class T>
Page<T> read_rows(ListReader& lists, const PoolId& pool, pool_layout::Rows rows, const PageRequest& request,
                  T (*decode)(std::string_view)) {
  Page<T> page;
  const std::string start = request.start.value_or(Key{}.add(1).string());
  if (start.size() < number_bytes) return page;
  std::string chunk = start.substr(number_bytes);
  for (std::size_t place = std::max<std::size_t>(number_in(start), 1);; place = 1) {
    const std::vector<std::string_view> items = lists.read(pool_layout::chunk_list(pool, rows, chunk));
    for (; place < items.size() && page.items.size() < request.limit; ++place)
      page.items.push_back(decode(items[place]));
    if (place >= items.size()) {
      if (items.empty() || items.front().empty()) return page;
      chunk = items.front();
      place = 1;
    }
    if (page.items.size() == request.limit) {
      page.next = Key{}.add(place).raw(chunk).string();
      return page;
    }
  }
}

}  // namespace

PoolReader::PoolReader(const ReadSnapshot& snapshot, Sequence seq)
    : snapshot_(snapshot), lists_(snapshot, pool_layout::section.family, seq) {
  snapshot.refuse_outdated_indexes();
  snapshot.refuse_pruned(seq);
}

std::optional<IndexedPool> PoolReader::pool(const PoolId& name) {
  const std::vector<std::string_view> items = lists_.read(pool_layout::summary_list(name));
  return items.empty() ? std::nullopt : std::optional{pool_layout::decode_summary(items)};
}

std::vector<IndexedPool> PoolReader::pools(const std::optional<std::string>& ns) {
  std::vector<IndexedPool> pools;
  const std::string start = ns ? Key{}.name(*ns).string() : "";
  Scan scan = snapshot_.scan(pool_layout::section.family, pool_layout::summary_prefix());
  for (bool found = scan.seek(start); found && scan.key().starts_with(start);) {
    std::string_view key = scan.key();
    const PoolId name{std::string{take_name(key)}, std::string{take_name(key)}};
    if (std::optional<IndexedPool> each = pool(name)) pools.push_back(std::move(*each));
    found = scan.seek(Key{}.name(name.ns).name(name.name).add(UINT64_MAX).byte(0));
  }
  return pools;
}

Page<MemberRow> PoolReader::members(const PoolId& pool, const PageRequest& request) {
  return read_rows(lists_, pool, pool_layout::Rows::members, request, pool_layout::decode_row);
}

Page<std::string> PoolReader::reported_node_names(const PoolId& pool, const PageRequest& request) {
  return read_rows<std::string>(lists_, pool, pool_layout::Rows::reported, request,
                                [](std::string_view name) { return std::string{name}; });
}

void PoolReader::load_context(const std::string& scope, std::string_view name, State& state) {
  Scope entries;
  for (std::string_view item : lists_.read(pool_layout::context_list(scope, name))) {
    item.remove_prefix(1);
    const std::string key{take_name(item)};
    entries.put(key, decode_entry(item));
  }
  state.adopt(scope, std::move(entries));
}

}  // namespace poolbook
