// The published vectors of transparency-dev and C2SP, if MERKLE_VECTORS names a folder with them.

#include <gtest/gtest.h>

#include <boost/algorithm/hex.hpp>
#include <cstdlib>

#include "audit/note.h"
#include "audit/signing_files.h"
#include "codec/json.h"
#include "model/base64.h"

namespace poolbook {
namespace {

class VectorsTest : public testing::Test {
 protected:
  void SetUp() override {
    if (folder_ == nullptr) GTEST_SKIP() << "MERKLE_VECTORS is not set";
  }
  Json load(const char* name) { return file_.emplace(read_saved_text(std::filesystem::path{folder_} / name)).root(); }

 private:
  const char* folder_ = std::getenv("MERKLE_VECTORS");
  std::optional<JsonDocument> file_;
};

// Some vectors have a short text in place of a hash. It equals only itself.
Digest vector_hash(Json text) {
  const std::string bytes = *from_base64(text.text());
  return bytes.size() == Digest{}.size() ? parse_hash(text.text()) : hash_leaf(bytes);
}

Proof vector_proof(Json vector) {
  Proof proof;
  for (const Json hash : vector["proof"].items()) proof.push_back(vector_hash(hash));
  return proof;
}

std::uint64_t vector_number(Json number) { return std::stoull(number.dump()); }

TEST_F(VectorsTest, Inclusion) {
  const std::vector<Json> vectors = load("inclusion.json").items();
  ASSERT_FALSE(vectors.empty());
  for (const Json vector : vectors) {
    const bool has_leaf = !vector["leafHash"].text().empty();
    EXPECT_NE(has_leaf && proves_inclusion(vector_proof(vector), vector_hash(vector["leafHash"]),
                                           vector_number(vector["leafIdx"]),
                                           {vector_number(vector["treeSize"]), vector_hash(vector["root"])}),
              vector["wantErr"].is_true())
        << vector["name"].text();
  }
}

TEST_F(VectorsTest, Consistency) {
  const std::vector<Json> vectors = load("consistency.json").items();
  ASSERT_FALSE(vectors.empty());
  for (const Json vector : vectors) {
    EXPECT_NE(proves_consistency(vector_proof(vector), {vector_number(vector["size1"]), vector_hash(vector["root1"])},
                                 {vector_number(vector["size2"]), vector_hash(vector["root2"])}),
              vector["wantErr"].is_true())
        << vector["name"].text();
  }
}

TEST_F(VectorsTest, Roots) {
  const Json tree = load("rfc6962-tree.json");
  RunningRoot running;
  for (const Json leaf : tree["leaves_hex"].items()) {
    running.append(hash_leaf(boost::algorithm::unhex(leaf.string())));
    EXPECT_EQ(to_hex(bytes_of(running.head().root)), tree["roots_hex_by_size"].items().at(running.size()).text());
  }
  EXPECT_GT(running.size(), 0U);
}

TEST_F(VectorsTest, Checkpoints) {
  const Json log = load("checkpoints.json");
  const VerifierKey key = VerifierKey::parse(log["verifier_key"].text());
  RunningRoot running;
  for (const Json leaf : log["leaves"].items()) {
    running.append(hash_leaf(leaf.text()));
    const Note note = Note::parse(log["checkpoints_by_size"].items().at(running.size()).text());
    EXPECT_TRUE(note.is_signed_by(key));
    EXPECT_EQ(Checkpoint::parse(note.text).tree, running.head());
  }
  EXPECT_GT(running.size(), 0U);
}

TEST_F(VectorsTest, Notes) {
  const std::vector<Json> vectors = load("signed-notes.json").items();
  ASSERT_FALSE(vectors.empty());
  for (const Json vector : vectors) {
    const Note note = Note::parse(vector["note"].text());
    EXPECT_EQ(note.string(), vector["note"].text());
    for (const Json key : vector["verifier_keys"].items())
      EXPECT_TRUE(note.is_signed_by(VerifierKey::parse(key.text())));
  }
}

}  // namespace
}  // namespace poolbook
