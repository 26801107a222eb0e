#include "audit/merkle.h"

#include <gtest/gtest.h>

#include <bit>

#include "model/errors.h"
#include "store/log/tree.h"

namespace poolbook {
namespace {

constexpr std::uint64_t most_leaves = 19;

// Leaf n is the text of that number.
Digest numbers(std::uint64_t begin, std::uint64_t end) {
  if (end - begin == 1) return hash_leaf(std::to_string(begin));
  const std::uint64_t middle = begin + std::bit_floor(end - begin - 1);
  return hash_children(numbers(begin, middle), numbers(middle, end));
}

TreeHead first_numbers(std::uint64_t size) { return {size, numbers(0, size)}; }

// With one hash changed, one too few, and one too many.
std::vector<Proof> spoiled(const Proof& proof) {
  std::vector<Proof> wrong(proof.size() + 1, proof);
  for (std::size_t i = 0; i < proof.size(); ++i) wrong[i][i][0] ^= 1;
  wrong.back().emplace_back();
  if (!proof.empty()) wrong.emplace_back(proof.begin(), proof.end() - 1);
  return wrong;
}

// The tree of seven leaves that RFC 6962 draws in section 2.1.3.
TEST(MerkleTest, ProofsNameTheSubtreesThatTheRfcDoes) {
  EXPECT_EQ(inclusion_proof(numbers, 3, 7), (Proof{numbers(2, 3), numbers(0, 2), numbers(4, 7)}));
  EXPECT_EQ(inclusion_proof(numbers, 6, 7), (Proof{numbers(4, 6), numbers(0, 4)}));
  EXPECT_EQ(consistency_proof(numbers, 3, 7), (Proof{numbers(2, 3), numbers(3, 4), numbers(0, 2), numbers(4, 7)}));
  EXPECT_EQ(consistency_proof(numbers, 4, 7), (Proof{numbers(4, 7)}));
  EXPECT_EQ(consistency_proof(numbers, 6, 7), (Proof{numbers(4, 6), numbers(6, 7), numbers(0, 4)}));
  EXPECT_EQ(consistency_proof(numbers, 7, 7), Proof{});
  EXPECT_EQ(consistency_proof(numbers, 0, 7), Proof{});
}

TEST(MerkleTest, OnlyTheRightProofShowsALeafAtItsPlace) {
  for (std::uint64_t size = 1; size <= most_leaves; ++size) {
    const TreeHead tree = first_numbers(size);
    for (std::uint64_t index = 0; index < size; ++index) {
      const Proof proof = inclusion_proof(numbers, index, size);
      const Digest leaf = numbers(index, index + 1);
      EXPECT_TRUE(proves_inclusion(proof, leaf, index, tree));
      EXPECT_FALSE(proves_inclusion(proof, leaf, index + 1, tree));
      EXPECT_FALSE(proves_inclusion(proof, hash_leaf("other"), index, tree));
      for (const Proof& wrong : spoiled(proof)) EXPECT_FALSE(proves_inclusion(wrong, leaf, index, tree));
    }
  }
}

TEST(MerkleTest, OnlyTheRightProofJoinsTwoTrees) {
  for (std::uint64_t size = 1; size <= most_leaves; ++size) {
    const TreeHead newer = first_numbers(size);
    for (std::uint64_t old_size = 1; old_size <= size; ++old_size) {
      const Proof proof = consistency_proof(numbers, old_size, size);
      const TreeHead older = first_numbers(old_size);
      EXPECT_TRUE(proves_consistency(proof, older, newer));
      EXPECT_FALSE(proves_consistency(proof, {old_size, {}}, newer));
      EXPECT_FALSE(proves_consistency(proof, older, {size, {}}));
      for (const Proof& wrong : spoiled(proof)) EXPECT_FALSE(proves_consistency(wrong, older, newer));
    }
  }
}

TEST(MerkleTest, SkippedLeavesAndALateFrontierGiveTheSameRoot) {
  constexpr std::uint64_t size = 21;
  const auto leaf = [](std::uint64_t index) { return hash_leaf(std::to_string(index)); };
  const auto run = [&](RunningRoot root, std::uint64_t end, std::uint64_t offset = 0) {
    while (root.size() + offset < end) root.append(leaf(root.size() + offset));
    return root;
  };
  const Subtrees tree = [&](std::uint64_t begin, std::uint64_t end) { return run({}, end, begin).head().root; };
  const TreeHead whole = run({}, size).head();
  for (std::uint64_t begin = 0; begin <= size; ++begin) {
    EXPECT_EQ(run(RunningRoot::after_unknown(begin), size).joined_to(run({}, begin).frontier()).head(), whole);
    for (std::uint64_t end = begin; end <= size; ++end) {
      RunningRoot skipping = run({}, begin);
      skipping.skip_to(end, hashes_between(tree, begin, end));
      EXPECT_EQ(run(skipping, size).head(), whole) << begin << " to " << end;
    }
  }
  EXPECT_THROW(RunningRoot{}.skip_to(3, {Digest{}}), InputError);
}

TEST(MerkleTest, ARunningRootGoesOnFromItsFrontier) {
  RunningRoot running;
  EXPECT_EQ(to_hex(bytes_of(running.head().root)), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  for (std::uint64_t size = 1; size <= most_leaves; ++size) {
    running = RunningRoot{running.size(), running.frontier()};
    int completed = 0;
    running.append(numbers(size - 1, size), [&](std::uint64_t leaves, const Digest& hash) {
      EXPECT_EQ(hash, numbers(size - leaves, size));
      ++completed;
    });
    EXPECT_EQ(completed, std::countr_zero(size));
    EXPECT_EQ(running.head(), first_numbers(size));
  }
  EXPECT_THROW(RunningRoot(3, {Digest{}}), InputError);
}

}  // namespace
}  // namespace poolbook
