#include "store/index/postings.h"

#include <algorithm>
#include <vector>

#include "store/keys.h"

namespace poolbook {
namespace {

std::vector<Sequence> sequences_in(std::string_view bytes) {
  std::vector<Sequence> sequences;
  for (std::size_t at = 0; at < bytes.size(); at += number_bytes) sequences.push_back(sequence_in(bytes.substr(at)));
  return sequences;
}

bool has_posting(Scan& postings, Sequence seq) {
  return postings.seek(Key{}.add(seq)) && std::ranges::binary_search(sequences_in(postings.value()), seq);
}

}  // namespace

void Postings::add(const Placement& placement, Sequence seq) {
  const Key number = Key{}.add(seq);
  if (!placement.pool.empty()) by_pool_[placement.pool.text()] += number;
  if (!placement.cluster.empty()) by_cluster_[placement.cluster.text()] += number;
}

void Postings::write(Batch& batch) {
  for (const auto& [section, gathered] : {std::pair{Section::pool, &by_pool_}, {Section::cluster, &by_cluster_}}) {
    for (const auto& [name, sequences] : *gathered)
      batch.put(Family::index, Key{section}.name(name).raw(sequences.substr(sequences.size() - number_bytes)),
                sequences);
    gathered->clear();
  }
}

void for_each_placed(const ReadSnapshot& snapshot, const Placement& where, Sequence after, Sequence last,
                     bool descending, const std::function<bool(Sequence)>& visit) {
  const Key of_cluster = Key{Section::cluster}.name(where.cluster.text());
  const bool needs_both = !where.pool.empty() && !where.cluster.empty();
  Scan also = snapshot.scan(Family::index, of_cluster);
  Scan scan =
      snapshot.scan(Family::index, where.pool.empty() ? of_cluster : Key{Section::pool}.name(where.pool.text()));
  for (bool found = descending ? scan.seek(Key{}.add(last)) || scan.seek_last() : scan.seek(Key{}.add(after.next()));
       found; found = descending ? scan.previous() : scan.next()) {
    std::vector<Sequence> sequences = sequences_in(scan.value());
    if (descending) std::ranges::reverse(sequences);
    for (const Sequence seq : sequences) {
      if (descending ? seq <= after : seq > last) return;
      if (seq > after && seq <= last && (!needs_both || has_posting(also, seq)) && !visit(seq)) return;
    }
  }
}

void for_each_change_of(
    const ReadSnapshot& snapshot, const std::string& scope, Sequence after, Sequence last,
    const std::function<void(Sequence seq, std::size_t table, std::string_view key, std::string_view entry)>& visit) {
  Scan journal = snapshot.scan(Family::state, Key{Section::journal}.name(scope));
  for (bool found = journal.seek(Key{}.add(after.next())); found && sequence_in(journal.key()) <= last;
       found = journal.next()) {
    const std::string_view key = journal.key();
    visit(sequence_in(key), static_cast<unsigned char>(key.at(number_bytes)), key.substr(number_bytes + 1),
          journal.value());
  }
}

}  // namespace poolbook
