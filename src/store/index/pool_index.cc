#include "store/index/pool_index.h"

#include <algorithm>
#include <boost/crc.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <set>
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
Key summary_key(const PoolId& pool) { return Key{}.name(pool.ns).name(pool.name).name(pool.kind).name(pool.cluster); }
std::string summary_list(const PoolId& pool) { return summary_prefix().raw(summary_key(pool)).string(); }

constexpr std::array summarised_counts{&CurrentMembers::members,  &CurrentMembers::joined,  &CurrentMembers::ready,
                                       &CurrentMembers::unlisted, &CurrentMembers::leaving, &CurrentMembers::current,
                                       &CurrentMembers::outdated};

std::vector<std::string> encode_summary(const ClusterId& cluster, const std::string& encoded_facts, Count instances,
                                        const CurrentMembers& counts) {
  const auto number = [](Count count) { return Key{}.add(static_cast<std::uint64_t>(count)).string(); };
  std::vector items{cluster.text(), encoded_facts, number(instances)};
  for (const auto count : summarised_counts) items.back() += number(counts.*count);
  for (const auto& [version, count] : counts.by_version) items.push_back(number(count) + version);
  return items;
}

IndexedPool decode_summary(const std::vector<std::string_view>& items) {
  std::string_view numbers = items.at(2);
  IndexedPool pool{.cluster = ClusterId::from_text(items[0]),
                   .facts = std::get<Pool>(decode_entry(items[1])),
                   .instances = take_count(numbers)};
  for (const auto count : summarised_counts) pool.counts.*count = take_count(numbers);
  for (std::string_view item : std::span{items}.subspan(3)) {
    const Count count = take_count(item);
    pool.counts.by_version.emplace(item, count);
  }
  return pool;
}

// A pool's long lists are each cut into chunks. A chunk is named after its first id or Node name, except that the
// first has the empty name. Its first item is the name of the next chunk, or empty, and the rest are its rows.
enum class Rows : char { listed = 'm', unlisted = 'u', reported = 'r' };

std::string chunk_list(const PoolId& pool, Rows rows, std::string_view chunk) {
  return pool_section.key().byte(static_cast<std::size_t>(rows)).add(pool).name(chunk).string();
}

constexpr std::size_t ready_bit = 1;
constexpr std::size_t cordoned_bit = 2;
constexpr std::size_t node_bit = 4;

std::string encode_row(const Member& member) {
  Key bytes = Key{}.name(member.provider_id).name(member.basis == Member::Basis::machine ? member.name : "");
  if (!member.node) return bytes.byte(0).add(member.listed_at).string();
  bytes.byte(node_bit | (member.ready ? ready_bit : 0) | (member.cordoned ? cordoned_bit : 0));
  return bytes.name(member.node->name).name(member.node->uid).name(member.version).raw(member.zone).string();
}

MemberRow decode_row(std::string_view bytes) {
  MemberRow row{.provider_id = std::string{take_name(bytes)}, .machine = std::string{take_name(bytes)}};
  const std::size_t flags = static_cast<unsigned char>(bytes.at(0));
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

bool has_hash_of_first_row(std::string_view name) {
  boost::crc_32_type hash;
  hash.process_bytes(name.data(), name.size());
  return hash.checksum() % typical_chunk_rows == 0;
}

bool starts_chunk(std::string_view name, std::size_t position, std::size_t rows_in_chunk) {
  return position >= min_first_chunk_rows && !name.empty() &&
         (has_hash_of_first_row(name) || rows_in_chunk >= max_chunk_rows);
}

// Encodes an entry without its long lists, `changed_by` and `generation`, which change often and which no reader of it
// needs.
std::string encode_outline(StateEntry entry) {
  take_long_lists(entry);
  std::visit(
      []([[maybe_unused]] auto& value) {
        if constexpr (requires { value.meta.changed_by; }) value.meta.changed_by = {};
        if constexpr (requires { value.generation; }) value.generation.reset();
      },
      entry);
  return encode_entry(entry);
}

// Keeps the lists of one pool up to date. Keeps a reference to `lists`.
class PoolRows {
 public:
  PoolRows(ClusterId cluster, const PoolKey& key, ListWriter& lists)
      : cluster_(std::move(cluster)), id_(PoolId::of(cluster_, key)), lists_(lists) {}

  [[nodiscard]] bool empty() const { return encoded_facts_.empty() && members_.empty(); }

  // In both of these, a null entry was erased.
  void set_facts(const Pool* facts) {
    const Pool none;
    const Pool& current = facts != nullptr ? *facts : none;
    set_provider_ids(current.provider_ids);
    std::vector<std::string_view> reported;
    reported.reserve(current.reported.node_refs.size());
    for (const NodeRef& ref : current.reported.node_refs) reported.emplace_back(ref.name);
    set_chunks(Rows::reported, reported, reported_, [](std::string_view node) { return node; });
    encoded_facts_ = facts != nullptr ? encode_outline(*facts) : "";
    facts != nullptr ? set_summary() : lists_.edit(summary_list(id_)).clear();
  }

  void set_member(const std::string& id, const Member* member) {
    if (const auto earlier = members_.extract(id)) counts_.add(earlier.mapped(), -1);
    const bool is_current = member != nullptr && !member->retired_at;
    if (is_current) counts_.add(members_.emplace(id, *member).first->second, 1);
    if (!encoded_facts_.empty()) set_summary();
    set_unlisted_row(id, is_current && member->basis != Member::Basis::list ? member : nullptr);
    const auto position = positions_.find(id);
    if (position == positions_.end()) return;
    const auto& [first, list] = *std::prev(listed_.upper_bound(position->second));
    lists_.edit(list).at(1 + position->second - first) = listed_row(id);
  }

 private:
  void set_summary() {
    lists_.edit(summary_list(id_)) =
        encode_summary(cluster_, encoded_facts_, std::ssize(provider_ids_) + counts_.unlisted, counts_);
  }

  // A pool's list changes just before its Members do.
  [[nodiscard]] std::string listed_row(const std::string& provider_id) const {
    const auto member = members_.find(provider_id);
    return encode_row(member != members_.end() ? member->second : Member{.provider_id = provider_id});
  }

  // Replaces a long list with the rows that `row_of` gives for `names`.
  void set_chunks(Rows rows, const std::vector<std::string_view>& names, Chunks& chunks, const auto& row_of) {
    for (const auto& [position, list] : std::exchange(chunks, {})) lists_.edit(list).clear();
    boost::unordered_flat_set<std::string_view> chunk_names;
    std::vector<std::string>* items = nullptr;
    for (std::size_t position = 0; const std::string_view name : names) {
      if (items == nullptr || (starts_chunk(name, position, items->size() - 1) && chunk_names.insert(name).second)) {
        if (items != nullptr) items->front() = name;
        items = &lists_.edit(chunks[position] = chunk_list(id_, rows, position == 0 ? "" : name));
        items->assign(1, "");
      }
      items->emplace_back(row_of(name));
      ++position;
    }
  }

  void set_provider_ids(const std::vector<std::string>& provider_ids) {
    if (provider_ids_ == provider_ids) return;
    positions_.clear();
    provider_ids_ = provider_ids;
    std::vector<std::string_view> distinct;
    for (const std::string& id : provider_ids_) {
      if (!id.empty() && positions_.try_emplace(id, distinct.size()).second) distinct.emplace_back(id);
    }
    set_chunks(Rows::listed, distinct, listed_, [&](std::string_view id) { return listed_row(std::string{id}); });
  }

  // These rows are sorted by id, so a change touches its own chunk, and the one before if it starts a chunk.
  void set_unlisted_row(const std::string& id, const Member* member) {
    if (member == nullptr && unlisted_.erase(id) == 0) return;
    if (member != nullptr) unlisted_.insert_or_assign(id, encode_row(*member));
    if (has_hash_of_first_row(id)) {
      member != nullptr ? void(unlisted_starts_.insert(id)) : void(unlisted_starts_.erase(id));
      write_unlisted_chunk(id);
    }
    const auto later = unlisted_starts_.lower_bound(id);
    write_unlisted_chunk(later == unlisted_starts_.begin() ? "" : *std::prev(later));
  }

  void write_unlisted_chunk(const std::string& name) {
    std::vector<std::string>& items = lists_.edit(chunk_list(id_, Rows::unlisted, name));
    items.clear();
    if (name.empty() ? unlisted_.empty() : !unlisted_starts_.contains(name)) return;
    const auto next = unlisted_starts_.upper_bound(name);
    items.push_back(next == unlisted_starts_.end() ? "" : *next);
    const auto end = next == unlisted_starts_.end() ? unlisted_.end() : unlisted_.find(*next);
    for (auto row = unlisted_.lower_bound(name); row != end; ++row) items.push_back(row->second);
  }

  ClusterId cluster_;
  PoolId id_;
  ListWriter& lists_;
  std::string encoded_facts_;                        // Empty while the state has no such pool.
  std::unordered_map<std::string, Member> members_;  // The current ones, by id.
  CurrentMembers counts_;
  std::vector<std::string> provider_ids_;
  boost::unordered_flat_map<std::string_view, std::size_t> positions_;  // Of those IDs among the listed rows.
  Chunks listed_;
  Chunks reported_;
  std::map<std::string, std::string> unlisted_;  // The other rows, by id.
  std::set<std::string> unlisted_starts_;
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
    if (table != table_of<Pool>() && table != table_of<Member>()) return;
    // A Member's key is its pool's, a slash, and its id.
    const std::size_t slash = table == table_of<Member>() ? key.find('/') : std::string::npos;
    const PoolKey pool = PoolKey::from_text(key.substr(0, slash));
    const auto rows = pools_.try_emplace({scope, pool}, cluster_of_scope(scope), pool, lists_).first;
    if (table == table_of<Pool>()) rows->second.set_facts(std::get_if<Pool>(entry));
    if (table == table_of<Member>()) rows->second.set_member(key.substr(slash + 1), std::get_if<Member>(entry));
    if (rows->second.empty()) pools_.erase(rows);
  }

  void set_context(const std::string& list, std::size_t table, const std::string& key, const StateEntry* entry) {
    std::vector<std::string>& items = lists_.edit(list);
    const std::string start = Key{}.byte(table).name(key).string();
    std::erase_if(items, [&](const std::string& item) { return item.starts_with(start); });
    if (entry != nullptr) items.insert(std::ranges::lower_bound(items, start), start + encode_outline(*entry));
  }

  ListWriter lists_;
  Sequence seq_;                                               // Of the changes that are not written yet.
  std::map<std::pair<std::string, PoolKey>, PoolRows> pools_;  // By scope and key.
};

// Reads `parts` as one list. A page starts at a row's place in its chunk, the number of its part, and the chunk's name.
template <class T>
Page<T> read_rows(ListReader& lists, const PoolId& pool, const std::vector<Rows>& parts, const PageRequest& request,
                  T (*decode)(std::string_view)) {
  Page<T> page;
  const std::string start = request.start.value_or(Key{}.add(1).byte(0).string());
  if (start.size() <= number_bytes) return page;
  std::size_t place = std::max<std::size_t>(number_in(start), 1);
  std::size_t part = static_cast<unsigned char>(start[number_bytes]);
  std::string chunk = start.substr(number_bytes + 1);
  while (part < parts.size()) {
    const std::vector<std::string_view> items = lists.read(chunk_list(pool, parts[part], chunk));
    for (; place < items.size() && page.items.size() < request.limit; ++place)
      page.items.push_back(decode(items[place]));
    if (place >= items.size()) {
      chunk = items.empty() ? "" : items.front();
      part += chunk.empty() ? 1 : 0;
      place = 1;
    }
    if (page.items.size() == request.limit && part < parts.size()) {
      page.next = Key{}.add(place).byte(part).raw(chunk).string();
      break;
    }
  }
  return page;
}

// Returns every pool that has had a summary whose key starts with `start`.
std::vector<PoolId> summarised_pools(const ReadSnapshot& snapshot, const std::string& start) {
  std::vector<PoolId> pools;
  Scan scan = snapshot.scan(pool_section.family, summary_prefix());
  for (bool found = scan.seek(start); found && scan.key().starts_with(start);) {
    std::string_view key = scan.key();
    pools.push_back({std::string{take_name(key)}, std::string{take_name(key)}, std::string{take_name(key)},
                     std::string{take_name(key)}});
    found = scan.seek(summary_key(pools.back()).add(UINT64_MAX).byte(0));
  }
  return pools;
}

}  // namespace

std::unique_ptr<Index> make_pool_index() { return std::make_unique<PoolIndex>(); }

PoolReader::PoolReader(const ReadSnapshot& snapshot, Sequence seq)
    : snapshot_(snapshot), lists_(snapshot, pool_section.family, seq) {
  snapshot.refuse_outdated_indexes();
  snapshot.refuse_pruned(seq);
}

std::optional<IndexedPool> PoolReader::pool(const PoolId& id) {
  const std::vector<std::string_view> items = lists_.read(summary_list(id));
  return items.empty() ? std::nullopt : std::optional{decode_summary(items)};
}

std::vector<PoolId> PoolReader::named(const QualifiedName& name) {
  return summarised_pools(snapshot_, Key{}.name(name.ns).name(name.name).string());
}

std::vector<IndexedPool> PoolReader::pools(const std::optional<std::string>& ns) {
  std::vector<IndexedPool> pools;
  for (const PoolId& id : summarised_pools(snapshot_, ns ? Key{}.name(*ns).string() : "")) {
    if (std::optional<IndexedPool> each = pool(id)) pools.push_back(std::move(*each));
  }
  return pools;
}

Page<MemberRow> PoolReader::members(const IndexedPool& pool, const PageRequest& request) {
  std::vector<Rows> parts;
  if (pool.instances != pool.counts.unlisted) parts.push_back(Rows::listed);
  if (pool.counts.unlisted != 0) parts.push_back(Rows::unlisted);
  return read_rows(lists_, pool.facts.id(), parts, request, decode_row);
}

Page<std::string> PoolReader::reported_node_names(const PoolId& pool, const PageRequest& request) {
  return read_rows<std::string>(lists_, pool, {Rows::reported}, request,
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
