#include "audit/merkle.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "model/errors.h"
#include "store/log/tree.h"

namespace poolbook {
namespace {

// A subtree beside the way from the root to a leaf.
struct Sibling {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  bool is_left = false;
};

// The way down from the root. It has reached the subtree from `begin` up to `end`.
struct Descent {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::vector<Sibling> siblings;  // Lowest first, as a proof lists them.

  void step_towards(std::uint64_t index) {
    const std::uint64_t middle = begin + std::bit_floor(end - begin - 1);
    siblings.insert(siblings.begin(), index < middle ? Sibling{middle, end, false} : Sibling{begin, middle, true});
    (index < middle ? end : begin) = middle;
  }
};

Descent descend_to_leaf(std::uint64_t index, std::uint64_t size) {
  Descent descent{.end = size};
  while (descent.end - descent.begin > 1) descent.step_towards(index);
  return descent;
}

// To the largest subtree that both trees have, and that ends where the old one does.
Descent descend_to_old_edge(std::uint64_t old_size, std::uint64_t new_size) {
  Descent descent{.end = new_size};
  while (descent.end != old_size) descent.step_towards(old_size - 1);
  return descent;
}

std::uint64_t largest_subtree(std::uint64_t begin, std::uint64_t end) {
  const std::uint64_t fitting = std::bit_floor(end - begin);
  return begin == 0 ? fitting : std::min(fitting, std::uint64_t{1} << std::countr_zero(begin));
}

}  // namespace

Subtrees subtrees_of(const ReadSnapshot& snapshot) {
  return [&snapshot](std::uint64_t begin, std::uint64_t end) { return hash_of_range(snapshot, begin, end); };
}

Digest hash_leaf(std::string_view line) { return Sha256{}.update({"\0", 1}).finish(line); }

Proof inclusion_proof(const Subtrees& tree, std::uint64_t index, std::uint64_t size) {
  Proof proof;
  for (const Sibling& sibling : descend_to_leaf(index, size).siblings)
    proof.push_back(tree(sibling.begin, sibling.end));
  return proof;
}

Proof consistency_proof(const Subtrees& tree, std::uint64_t old_size, std::uint64_t new_size) {
  if (old_size == 0) return {};
  const Descent descent = descend_to_old_edge(old_size, new_size);
  Proof proof;
  // A subtree that starts at zero is the whole old tree, whose root the verifier has.
  if (descent.begin != 0) proof.push_back(tree(descent.begin, descent.end));
  for (const Sibling& sibling : descent.siblings) proof.push_back(tree(sibling.begin, sibling.end));
  return proof;
}

Proof hashes_between(const Subtrees& tree, std::uint64_t begin, std::uint64_t end) {
  Proof hashes;
  for (; begin < end; begin += largest_subtree(begin, end))
    hashes.push_back(tree(begin, begin + largest_subtree(begin, end)));
  return hashes;
}

bool proves_inclusion(const Proof& proof, const Digest& leaf, std::uint64_t index, const TreeHead& tree) {
  if (index >= tree.size) return false;
  const std::vector<Sibling> siblings = descend_to_leaf(index, tree.size).siblings;
  if (proof.size() != siblings.size()) return false;
  Digest root = leaf;
  for (auto hash = proof.begin(); const Sibling& sibling : siblings) {
    root = sibling.is_left ? hash_children(*hash, root) : hash_children(root, *hash);
    ++hash;
  }
  return root == tree.root;
}

bool proves_consistency(const Proof& proof, const TreeHead& older, const TreeHead& newer) {
  if (older.size == 0 || older.size > newer.size) return false;
  const Descent descent = descend_to_old_edge(older.size, newer.size);
  if (proof.size() != descent.siblings.size() + (descent.begin != 0 ? 1 : 0)) return false;
  auto hash = proof.begin();
  Digest old_root = descent.begin != 0 ? *hash++ : older.root;
  Digest new_root = old_root;
  for (const Sibling& sibling : descent.siblings) {
    if (sibling.is_left) old_root = hash_children(*hash, old_root);
    new_root = sibling.is_left ? hash_children(*hash, new_root) : hash_children(new_root, *hash);
    ++hash;
  }
  return old_root == older.root && new_root == newer.root;
}

RunningRoot::RunningRoot(std::uint64_t size, std::vector<Digest> frontier)
    : size_(size), frontier_(std::move(frontier)) {
  if (std::ssize(frontier_) != std::popcount(size)) {
    throw InputError(
        fmt::format("the frontier of {} events has {} hashes, not {}", size, std::popcount(size), frontier_.size()));
  }
}

RunningRoot RunningRoot::after_unknown(std::uint64_t size) {
  RunningRoot root;
  root.unknown_ = root.size_ = size;
  return root;
}

void RunningRoot::append_subtree(std::uint64_t leaves, Digest hash, const OnSubtree& on_subtree) {
  for (std::uint64_t bit = leaves; (size_ & bit) != 0 && size_ - size_ % (2 * bit) >= unknown_; bit *= 2) {
    hash = hash_children(frontier_.back(), hash);
    frontier_.pop_back();
    if (on_subtree) on_subtree(2 * bit, hash);
  }
  frontier_.push_back(hash);
  size_ += leaves;
}

void RunningRoot::skip_to(std::uint64_t end, const Proof& hashes) {
  auto hash = hashes.begin();
  for (; size_ < end && hash != hashes.end(); ++hash) append_subtree(largest_subtree(size_, end), *hash, {});
  if (size_ != end || hash != hashes.end())
    throw InputError(fmt::format("its {} hashes do not fit the events up to {}", hashes.size(), end));
}

RunningRoot RunningRoot::joined_to(std::vector<Digest> frontier) const {
  if (unknown_ == 0) return *this;
  RunningRoot whole{unknown_, std::move(frontier)};
  whole.skip_to(size_, frontier_);
  return whole;
}

TreeHead RunningRoot::head() const {
  if (frontier_.empty()) return {.root = Sha256{}.finish()};
  Digest root = frontier_.back();
  for (auto left = frontier_.rbegin() + 1; left != frontier_.rend(); ++left) root = hash_children(*left, root);
  return {size_, root};
}

}  // namespace poolbook
