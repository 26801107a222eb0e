#pragma once

// RFC 6962 proofs, made and checked. Pure. Leaves count from zero, so an event's is its seq less one.

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "model/digest.h"

namespace poolbook {

class ReadSnapshot;

// The root hash of the first `size` leaves.
struct TreeHead {
  std::uint64_t size = 0;
  Digest root{};
  friend bool operator==(const TreeHead&, const TreeHead&) = default;
};

using Proof = std::vector<Digest>;

// A tree, as the hash of the subtree from leaf `begin` up to `end`.
using Subtrees = std::function<Digest(std::uint64_t begin, std::uint64_t end)>;

// Returns the log's tree, which keeps a reference to `snapshot`.
[[nodiscard]] Subtrees subtrees_of(const ReadSnapshot& snapshot);

[[nodiscard]] Digest hash_leaf(std::string_view line);

// Proves that a leaf is in the tree. `index` must be below `size`.
[[nodiscard]] Proof inclusion_proof(const Subtrees& tree, std::uint64_t index, std::uint64_t size);
// Proves that the tree has only grown. The proof is empty if the sizes are equal or the old tree is empty.
[[nodiscard]] Proof consistency_proof(const Subtrees& tree, std::uint64_t old_size, std::uint64_t new_size);

// Returns the hashes of the fewest complete subtrees that make up the leaves from `begin` up to `end`, in order.
[[nodiscard]] Proof hashes_between(const Subtrees& tree, std::uint64_t begin, std::uint64_t end);

[[nodiscard]] bool proves_inclusion(const Proof& proof, const Digest& leaf, std::uint64_t index, const TreeHead& tree);
// Returns false if the older tree is empty: every tree extends that one, and there is nothing to prove.
[[nodiscard]] bool proves_consistency(const Proof& proof, const TreeHead& older, const TreeHead& newer);

// The root of leaves that are seen once, in order. It holds one hash for each bit of the size.
class RunningRoot {
 public:
  // This is told of each subtree that a leaf completes, smallest first: how many leaves it has, and its hash.
  using OnSubtree = std::function<void(std::uint64_t leaves, const Digest& hash)>;

  RunningRoot() = default;
  // Goes on after `size` leaves, whose complete subtrees are `frontier`, largest first.
  // Throws InputError unless there is one for each bit of `size`.
  RunningRoot(std::uint64_t size, std::vector<Digest> frontier);
  // Goes on after `size` leaves whose frontier is learnt later. It has no head until it is `joined_to` that.
  [[nodiscard]] static RunningRoot after_unknown(std::uint64_t size);

  void append(const Digest& leaf, const OnSubtree& on_subtree = {}) { append_subtree(1, leaf, on_subtree); }
  // Takes the leaves up to `end` as hashes_between gives them. Throws InputError unless they fit.
  void skip_to(std::uint64_t end, const Proof& hashes);
  // Returns a copy that has `frontier` as its start, unless the start is known. Throws as the constructor does.
  [[nodiscard]] RunningRoot joined_to(std::vector<Digest> frontier) const;

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] const std::vector<Digest>& frontier() const { return frontier_; }
  [[nodiscard]] TreeHead head() const;

 private:
  void append_subtree(std::uint64_t leaves, Digest hash, const OnSubtree& on_subtree);

  std::uint64_t unknown_ = 0;  // How many of the first leaves `frontier_` leaves out.
  std::uint64_t size_ = 0;
  std::vector<Digest> frontier_;
};

}  // namespace poolbook
