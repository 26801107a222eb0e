#include "store/index/pool_index.h"

#include <algorithm>
#include <boost/crc.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <span>
#include <utility>

#include "model/group_claims.h"
#include "store/entries.h"
#include "store/index/long_lists.h"

namespace poolbook {
namespace {

// Everything is stored in the lists of versioned_lists.h.
constexpr Section pool_section{Family::lookup, 's', origin_of_list_version};

Count take_count(std::string_view& bytes) {
  const auto count = static_cast<Count>(number_in(bytes));
  bytes.remove_prefix(number_bytes);
  return count;
}

Key summary_prefix() { return pool_section.key().raw("p"); }

// A summary has a pool's cluster, its facts, its counts, and then a count for each version.
std::string summary_list(const PoolId& pool) { return summary_prefix().name(pool.ns).name(pool.name).string(); }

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

// A pool's two long lists are each cut into chunks. A chunk is named after its first ID or Node name, except that the
// first has the empty name. Its first item is the name of the next chunk, or empty, and the rest are its rows.
enum class Rows : char { members = 'm', reported = 'r' };

std::string chunk_list(const PoolId& pool, Rows rows, std::string_view chunk) {
  return pool_section.key().byte(static_cast<std::size_t>(rows)).name(pool.ns).name(pool.name).name(chunk).string();
}

constexpr std::size_t ready_bit = 1;
constexpr std::size_t cordoned_bit = 2;
constexpr std::size_t node_bit = 4;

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

// This list has the entries that PoolReader::load_context gives. An item is an entry's table, key and bytes, and items
// are sorted. The key of a CloudGroup is its name and its source.
std::string context_list(std::string_view scope, std::string_view name) {
  return pool_section.key()
      .raw("c")
      .name(scope)
      .name(scope == cloud_scope ? name.substr(0, name.find('/')) : name)
      .string();
}

// A hash of each ID decides whether it starts a chunk. So one more ID changes one chunk, and not all that follow. The
// chunks also depend only on the list, so those that a base seeds are the ones that later differences build on.
constexpr std::uint32_t typical_chunk_rows = 32;
constexpr std::size_t min_first_chunk_rows = 64;  // So that most pools are one chunk.
constexpr std::size_t max_chunk_rows = 256;

// The lists that hold one of a pool's long lists, by the position of the first row of each.
using Chunks = std::map<std::size_t, std::string>;

bool starts_chunk(std::string_view name, std::size_t position, std::size_t rows_in_chunk) {
  if (position < min_first_chunk_rows || name.empty()) return false;
  boost::crc_32_type hash;
  hash.process_bytes(name.data(), name.size());
  return hash.checksum() % typical_chunk_rows == 0 || rows_in_chunk >= max_chunk_rows;
}

// Encodes an entry without its long lists and `changed_by`, which change often and which no reader of it needs.
std::string encode_outline(StateEntry entry) {
  take_long_lists(entry);
  std::visit(
      []([[maybe_unused]] auto& value) {
        if constexpr (requires { value.meta.changed_by; }) value.meta.changed_by = {};
      },
      entry);
  return encode_entry(entry);
}

void count_member(const MemberRow& row, Count step, MemberCounts& counts) {
  if (!row.node) return;
  counts.joined += step;
  counts.ready += row.node->ready ? step : 0;
  Count& of_version = counts.by_version[row.node->version];
  of_version += step;
  if (of_version == 0) counts.by_version.erase(row.node->version);
}

// Joins one cluster's pools with its Nodes, and keeps their lists up to date. Keeps a reference to `lists`.
class ClusterRows {
 public:
  ClusterRows(ClusterId cluster, ListWriter& lists) : cluster_(std::move(cluster)), lists_(lists) {}

  [[nodiscard]] bool empty() const { return pools_.empty() && instances_.empty(); }

  // In each of these, a null entry was erased.
  void set_pool(const std::string& name, const Pool* facts) {
    PoolRows& pool = pools_[name];
    pool.id = {cluster_.ns, name};
    const Pool none;
    const Pool& current = facts != nullptr ? *facts : none;
    set_provider_ids(pool, current.provider_ids);
    std::vector<std::string_view> reported;
    reported.reserve(current.reported.node_refs.size());
    for (const NodeRef& ref : current.reported.node_refs) reported.emplace_back(ref.name);
    set_chunks(pool.id, Rows::reported, reported, pool.reported, [](std::string_view node) { return node; });
    if (facts != nullptr) {
      pool.encoded_facts = encode_outline(*facts);
      set_summary(pool);
    } else {
      lists_.edit(summary_list(pool.id)).clear();
      pools_.erase(name);
    }
  }

  void set_node(const std::string& name, const Node* node) {
    std::string earlier_id;
    if (const auto known = nodes_.extract(name)) {
      earlier_id = known.mapped().provider_id;
      instances_.at(earlier_id).nodes.erase({known.mapped().created_at, name});
    }
    if (node != nullptr && !node->provider_id.empty()) {
      nodes_[name] = {node->provider_id, node->meta.created_at};
      instances_[node->provider_id].nodes[{node->meta.created_at, name}] = {
          {name, node->meta.uid}, node->version, node->zone, node->ready, node->cordoned};
      refresh(node->provider_id);
      if (earlier_id == node->provider_id) return;
    }
    if (!earlier_id.empty()) refresh(earlier_id);
  }

  // `key` is the pool's name, a slash, and the provider ID.
  void set_member(const std::string& key, const Member* member) {
    const std::string provider_id = key.substr(key.find('/') + 1);
    std::optional<Timestamp>& since = instances_[provider_id].listings[key.substr(0, key.find('/'))].since;
    if (member != nullptr && since == member->listed_at) return;
    since = member != nullptr ? std::optional{member->listed_at} : std::nullopt;
    refresh(provider_id);
  }

 private:
  struct PoolRows {
    PoolId id;
    std::string encoded_facts;
    std::vector<std::string> provider_ids;
    MemberCounts counts;
    Chunks members;
    Chunks reported;
  };

  // What one pool has to do with a provider ID.
  struct Listing {
    std::optional<Timestamp> since;       // Set while the rules have a Member.
    std::optional<std::size_t> position;  // Among the pool's rows. Set while the pool lists the ID.
  };

  struct Instance {
    std::map<std::pair<Timestamp, std::string>, MemberNode> nodes;  // By age and name, as Scope::node_with chooses.
    std::map<std::string, Listing> listings;                        // By pool.

    [[nodiscard]] MemberRow row(std::string_view provider_id, const Listing& listing) const {
      if (nodes.empty()) return {.provider_id = std::string{provider_id}, .listed_at = listing.since};
      return {.provider_id = std::string{provider_id}, .node = nodes.rbegin()->second};
    }
  };

  struct NodePlace {
    std::string provider_id;
    Timestamp created_at;
  };

  void set_summary(const PoolRows& pool) {
    lists_.edit(summary_list(pool.id)) = encode_summary(cluster_, pool.encoded_facts, pool.counts);
  }

  // Replaces a long list with the rows that `row_of` gives for `names`.
  void set_chunks(const PoolId& pool, Rows rows, const std::vector<std::string_view>& names, Chunks& chunks,
                  const auto& row_of) {
    for (const auto& [position, list] : std::exchange(chunks, {})) lists_.edit(list).clear();
    boost::unordered_flat_set<std::string_view> chunk_names;
    std::vector<std::string>* items = nullptr;
    for (std::size_t position = 0; const std::string_view name : names) {
      if (items == nullptr || (starts_chunk(name, position, items->size() - 1) && chunk_names.insert(name).second)) {
        if (items != nullptr) items->front() = name;
        items = &lists_.edit(chunks[position] = chunk_list(pool, rows, position == 0 ? "" : name));
        items->assign(1, "");
      }
      items->emplace_back(row_of(name));
      ++position;
    }
  }

  void set_provider_ids(PoolRows& pool, const std::vector<std::string>& provider_ids) {
    if (pool.provider_ids == provider_ids) return;
    const std::vector<std::string> earlier = std::exchange(pool.provider_ids, provider_ids);
    for (const std::string& id : earlier) instances_[id].listings[pool.id.name].position.reset();
    std::vector<std::string_view> distinct;
    for (const std::string& id : provider_ids) {
      if (id.empty()) continue;
      std::optional<std::size_t>& position = instances_[id].listings[pool.id.name].position;
      if (position) continue;
      position = distinct.size();
      distinct.emplace_back(id);
    }
    pool.counts = {.instances = std::ssize(provider_ids)};
    set_chunks(pool.id, Rows::members, distinct, pool.members, [&](std::string_view id) {
      const Instance& instance = instances_.at(std::string{id});
      const MemberRow row = instance.row(id, instance.listings.at(pool.id.name));
      count_member(row, 1, pool.counts);
      return encode_row(row);
    });
    for (const std::string& id : earlier) forget_if_unused(id);
  }

  // Brings the row of a provider ID, and the counts, up to date in each pool that lists it.
  void refresh(const std::string& provider_id) {
    const Instance& instance = instances_.at(provider_id);
    for (const auto& [name, listing] : instance.listings) {
      if (!listing.position) continue;
      PoolRows& pool = pools_.at(name);
      const auto& [first, list] = *std::prev(pool.members.upper_bound(*listing.position));
      std::string& stored = lists_.edit(list).at(1 + *listing.position - first);
      const MemberRow row = instance.row(provider_id, listing);
      count_member(decode_row(stored), -1, pool.counts);
      count_member(row, 1, pool.counts);
      stored = encode_row(row);
      set_summary(pool);
    }
    forget_if_unused(provider_id);
  }

  void forget_if_unused(const std::string& provider_id) {
    const auto found = instances_.find(provider_id);
    if (found == instances_.end()) return;
    std::erase_if(found->second.listings, [](const auto& each) { return !each.second.since && !each.second.position; });
    if (found->second.nodes.empty() && found->second.listings.empty()) instances_.erase(found);
  }

  ClusterId cluster_;
  ListWriter& lists_;
  std::map<std::string, PoolRows> pools_;
  std::unordered_map<std::string, Instance> instances_;  // By provider ID.
  std::unordered_map<std::string, NodePlace> nodes_;     // By name.
};

class PoolIndex final : public Index {
 public:
  [[nodiscard]] std::vector<Section> sections() const override { return {pool_section}; }

  void resume(const ReadSnapshot& /*snapshot*/, const State& state, Sequence /*seq*/) override {
    set_all(state);
    lists_.assume_written();
  }

  void add_change(const EntryChange& change, Batch& batch) override {
    if (change.seq != seq_) lists_.write(batch, pool_section.family, std::exchange(seq_, change.seq));
    set(change.scope, change.table, change.key, change.entry ? &*change.entry : nullptr);
  }

  void finish_commit(const ReadSnapshot& /*snapshot*/, const State& /*state*/, Sequence /*seq*/,
                     Batch& batch) override {
    lists_.write(batch, pool_section.family, seq_);
  }

  void seed_copies(const State& state, Sequence seq, Batch& batch) const override {
    PoolIndex fresh;
    fresh.set_all(state);
    fresh.lists_.write(batch, pool_section.family, seq);
  }

 private:
  void set_all(const State& state) {
    for (const auto& [name, scope] : state.scopes()) {
      scope.for_each([&, &home = name](const std::string& key, const StateEntry& entry) {
        set(home, entry.index(), key, &entry);
      });
    }
  }

  // `entry` is null if it was erased.
  void set(const std::string& scope, std::size_t table, const std::string& key, const StateEntry* entry) {
    if (table == table_of<InfraPool>() || table == table_of<CloudGroup>())
      return set_context(context_list(scope, key), table, key, entry);
    if (table == table_of<Cluster>() || table == table_of<Coverage>() || scope.starts_with(claims_scope_prefix))
      return set_context(context_list(scope, ""), table, key, entry);
    if (table != table_of<Pool>() && table != table_of<Node>() && table != table_of<Member>()) return;
    if (!clusters_.contains(scope)) clusters_.try_emplace(scope, cluster_of_scope(scope), lists_);
    ClusterRows& cluster = clusters_.at(scope);
    if (table == table_of<Pool>()) cluster.set_pool(key, std::get_if<Pool>(entry));
    if (table == table_of<Node>()) cluster.set_node(key, std::get_if<Node>(entry));
    if (table == table_of<Member>()) cluster.set_member(key, std::get_if<Member>(entry));
    if (cluster.empty()) clusters_.erase(scope);
  }

  void set_context(const std::string& list, std::size_t table, const std::string& key, const StateEntry* entry) {
    std::vector<std::string>& items = lists_.edit(list);
    const std::string start = Key{}.byte(table).name(key).string();
    std::erase_if(items, [&](const std::string& item) { return item.starts_with(start); });
    if (entry != nullptr) items.insert(std::ranges::lower_bound(items, start), start + encode_outline(*entry));
  }

  ListWriter lists_;
  Sequence seq_;                                           // Of the changes that are not written yet.
  std::unordered_map<std::string, ClusterRows> clusters_;  // By scope.
};

// A page starts at a row's place in its chunk, followed by the chunk's name.
template <class T>
Page<T> read_rows(ListReader& lists, const PoolId& pool, Rows rows, const PageRequest& request,
                  T (*decode)(std::string_view)) {
  Page<T> page;
  const std::string start = request.start.value_or(Key{}.add(1).string());
  if (start.size() < number_bytes) return page;
  std::string chunk = start.substr(number_bytes);
  for (std::size_t place = std::max<std::size_t>(number_in(start), 1);; place = 1) {
    const std::vector<std::string_view> items = lists.read(chunk_list(pool, rows, chunk));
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

std::unique_ptr<Index> make_pool_index() { return std::make_unique<PoolIndex>(); }

PoolReader::PoolReader(const ReadSnapshot& snapshot, Sequence seq)
    : snapshot_(snapshot), lists_(snapshot, pool_section.family, seq) {
  snapshot.refuse_outdated_indexes();
  snapshot.refuse_pruned(seq);
}

std::optional<IndexedPool> PoolReader::pool(const PoolId& name) {
  const std::vector<std::string_view> items = lists_.read(summary_list(name));
  return items.empty() ? std::nullopt : std::optional{decode_summary(items)};
}

std::vector<IndexedPool> PoolReader::pools(const std::optional<std::string>& ns) {
  std::vector<IndexedPool> pools;
  const std::string start = ns ? Key{}.name(*ns).string() : "";
  Scan scan = snapshot_.scan(pool_section.family, summary_prefix());
  for (bool found = scan.seek(start); found && scan.key().starts_with(start);) {
    std::string_view key = scan.key();
    const PoolId name{std::string{take_name(key)}, std::string{take_name(key)}};
    if (std::optional<IndexedPool> each = pool(name)) pools.push_back(std::move(*each));
    found = scan.seek(Key{}.name(name.ns).name(name.name).add(UINT64_MAX).byte(0));
  }
  return pools;
}

Page<MemberRow> PoolReader::members(const PoolId& pool, const PageRequest& request) {
  return read_rows(lists_, pool, Rows::members, request, decode_row);
}

Page<std::string> PoolReader::reported_node_names(const PoolId& pool, const PageRequest& request) {
  return read_rows<std::string>(lists_, pool, Rows::reported, request,
                                [](std::string_view name) { return std::string{name}; });
}

void PoolReader::load_context(const std::string& scope, std::string_view name, State& state) {
  Scope entries;
  for (std::string_view item : lists_.read(context_list(scope, name))) {
    item.remove_prefix(1);
    const std::string key{take_name(item)};
    entries.put(key, decode_entry(item));
  }
  state.adopt(scope, std::move(entries));
}

}  // namespace poolbook
