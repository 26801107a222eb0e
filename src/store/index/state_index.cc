#include "store/index/state_index.h"

#include <algorithm>
#include <set>

#include "store/keys.h"

namespace poolbook {
namespace {

constexpr std::size_t least_changes_between_copies = 32;
// Most changes are a few bytes of rule memory, and most entries a whole Node or Machine.
constexpr std::size_t changes_to_entries = 4;

// What reading a change costs. The Pool of 2,000 Nodes is as much as a thousand usual ones.
std::size_t weight_of(std::string_view entry) { return 1 + entry.size() / 4096 * 16; }

Key journal_key(const std::string& scope, Sequence seq, std::size_t table, std::string_view key) {
  return Key{Section::journal}.name(scope).add(seq).raw(std::string(1, static_cast<char>(table))).raw(key);
}

std::size_t count_changes_since_copy(const ReadSnapshot& snapshot, const std::string& scope) {
  Scan copies = snapshot.scan(Family::state, Key{Section::scope_copy}.name(scope));
  const Sequence copied = copies.seek_last() ? sequence_in(copies.key()) : Sequence{};
  Scan journal = snapshot.scan(Family::state, Key{Section::journal}.name(scope));
  std::size_t count = 0;
  for (bool found = journal.seek(Key{}.add(copied.next())); found; found = journal.next())
    count += weight_of(journal.value());
  return count;
}

}  // namespace

void load_scope(const ReadSnapshot& snapshot, const std::string& name, Sequence seq, State& state,
                const EntryFilter& wanted) {
  snapshot.refuse_pruned(seq);
  Scan copies = snapshot.scan(Family::state, Key{Section::scope_copy}.name(name));
  const bool has_copy = copies.seek_back(Key{}.add(seq));
  const Sequence copied = has_copy ? sequence_in(copies.key()) : Sequence{};

  // Only an entry's last change is worth decoding.
  std::map<std::pair<std::size_t, std::string>, std::string> changed;
  Scan journal = snapshot.scan(Family::state, Key{Section::journal}.name(name));
  for (bool found = journal.seek(Key{}.add(copied.next())); found && sequence_in(journal.key()) <= seq;
       found = journal.next()) {
    const std::size_t table = static_cast<unsigned char>(journal.key().at(number_bytes));
    const std::string_view key = journal.key().substr(number_bytes + 1);
    if (!wanted || wanted(table, key)) changed[{table, std::string{key}}] = journal.value();
  }
  const auto still_holds = [&](std::size_t table, std::string_view key) {
    return (!wanted || wanted(table, key)) && !changed.contains({table, std::string{key}});
  };
  Scope scope = has_copy ? decode_scope(copies.value(), still_holds) : Scope{};
  for (const auto& [place, bytes] : changed) {
    if (!bytes.empty()) scope.put(place.second, decode_entry(bytes));
  }
  state.adopt(name, std::move(scope));
}

std::vector<std::string> scope_names(const ReadSnapshot& snapshot, std::string_view prefix) {
  std::vector<std::string> names;
  Scan scan = snapshot.scan(Family::state, Key{Section::scope_names}.raw(prefix));
  for (bool found = scan.seek(""); found; found = scan.next()) names.emplace_back(prefix) += scan.key();
  return names;
}

State load_base(const ReadSnapshot& snapshot, Sequence seq) {
  State state;
  for (const std::string& name : scope_names(snapshot, "")) load_scope(snapshot, name, seq, state);
  return state;
}

std::optional<StateEntry> read_journal_entry(const ReadSnapshot& snapshot, const std::string& scope, Sequence seq,
                                             std::size_t table, std::string_view key) {
  const std::string bytes = snapshot.get(Family::state, journal_key(scope, seq, table, key)).value_or("");
  return bytes.empty() ? std::nullopt : std::optional{decode_entry(bytes)};
}

void index_scope(Batch& batch, const std::string& name, Sequence seq, std::string_view bytes) {
  batch.put(Family::state, Key{Section::scope_names}.raw(name));
  batch.put(Family::state, Key{Section::scope_copy}.name(name).add(seq), bytes);
}

void StateJournal::write(const ReadSnapshot& snapshot, const std::vector<EntryChange>& changes, const State& state,
                         Sequence seq, Batch& batch) {
  std::set<std::string> touched;
  for (const EntryChange& change : changes) {
    const auto [count, is_first] = changes_since_copy_.try_emplace(change.scope);
    if (is_first) {
      count->second = count_changes_since_copy(snapshot, change.scope);
      batch.put(Family::state, Key{Section::scope_names}.raw(change.scope));
    }
    const std::string bytes = change.entry ? encode_entry(*change.entry) : "";
    count->second += weight_of(bytes);
    touched.insert(change.scope);
    batch.put(Family::state, journal_key(change.scope, change.seq, change.table, change.key), bytes);
  }
  for (const std::string& name : touched) {
    const Scope& scope = state.scope(name);
    std::size_t& count = changes_since_copy_[name];
    if (count < std::max(least_changes_between_copies, changes_to_entries * scope.size())) continue;
    index_scope(batch, name, seq, encode_scope(scope));
    count = 0;
  }
}

}  // namespace poolbook
