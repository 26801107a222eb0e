#include "store/index/postings.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "store/index/index.h"

namespace poolbook {
namespace {

// pool or cluster, seq: the seqs of its events in one commit, of which that is the last
constexpr Section pool_events_section{Family::index, 'p', seq_ends_key};
constexpr Section cluster_events_section{Family::index, 'q', seq_ends_key};

std::vector<Sequence> sequences_in(std::string_view bytes) {
  std::vector<Sequence> sequences;
  for (std::size_t at = 0; at < bytes.size(); at += number_bytes) sequences.push_back(sequence_in(bytes.substr(at)));
  return sequences;
}

bool has_posting(Scan& postings, Sequence seq) {
  return postings.seek(Key{}.add(seq)) && std::ranges::binary_search(sequences_in(postings.value()), seq);
}

// Gathers a commit's events under one key for each pool and cluster: a key costs far more than its bytes.
class PostingsIndex final : public Index {
 public:
  [[nodiscard]] std::vector<Section> sections() const override { return {pool_events_section, cluster_events_section}; }

  void add_event(const IndexedEvent& event, Batch& /*batch*/) override {
    const Key number = Key{}.add(event.envelope.seq);
    if (!event.placement.pool.empty()) by_pool_[event.placement.pool.stored_text()] += number;
    if (!event.placement.cluster.empty()) by_cluster_[event.placement.cluster.text()] += number;
  }

  void finish_commit(const ReadSnapshot& /*snapshot*/, const State& /*state*/, Sequence /*seq*/,
                     Batch& batch) override {
    write(pool_events_section, by_pool_, batch);
    write(cluster_events_section, by_cluster_, batch);
  }

 private:
  using SequencesByName = std::unordered_map<std::string, std::string>;

  static void write(const Section& section, SequencesByName& gathered, Batch& batch) {
    for (const auto& [name, seqs] : gathered)
      batch.put(Family::index, section.key().name(name).raw(seqs.substr(seqs.size() - number_bytes)), seqs);
    gathered.clear();
  }

  SequencesByName by_pool_;
  SequencesByName by_cluster_;
};

}  // namespace

std::unique_ptr<Index> make_postings_index() { return std::make_unique<PostingsIndex>(); }

void for_each_placed(const ReadSnapshot& snapshot, const Placement& where, Sequence after, Sequence last,
                     bool descending, const std::function<bool(Sequence)>& visit) {
  const Key of_cluster = cluster_events_section.key().name(where.cluster.text());
  const bool needs_both = !where.pool.empty() && !where.cluster.empty();
  Scan also = snapshot.scan(Family::index, of_cluster);
  Scan scan = snapshot.scan(Family::index, where.pool.empty() ? of_cluster : pool_events_section.key().add(where.pool));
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

}  // namespace poolbook
