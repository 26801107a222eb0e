#include "audit/note.h"

#include <gtest/gtest.h>

#include "model/errors.h"

namespace poolbook {
namespace {

// Made with Python's cryptography. The seed is one byte, repeated, such that the public key's base64 has a plus.
constexpr std::string_view known_secret =
    "PRIVATE+KEY+log.example/a+5ac518d5+AQgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgI";
constexpr std::string_view known_verifier = "log.example/a+5ac518d5+AROY9ixtGkV8UbpqS189vS9p/KkyFiGNyJl+QWvRfZPK";
const std::string known_root = "0Nc2CrefWKseHj/mStd+LqC8B+NrX0btIiPt2SmN+ek=";
const std::string known_text = "log.example/a\n1\n" + known_root + '\n';
const std::string known_signature =
    "— log.example/a WsUY1YvsDpV413MQsBSRWF+wAl0RgPzGMwQEAULZbvBCxsY+m8orztjxlFJKrh/82AJMiF5MC5QNy7wSByYxvhHFcg4=\n";

TEST(NoteTest, SignsTheSameBytesAsAnotherImplementation) {
  const SigningKey key = SigningKey::parse(known_secret, "");
  EXPECT_EQ(key.secret_text(), known_secret);
  EXPECT_EQ(key.verifier().text(), known_verifier);
  EXPECT_EQ(key.verifier(), VerifierKey::parse(known_verifier));
  EXPECT_EQ(Note::sign(Checkpoint{"log.example/a", {1, hash_leaf("one")}}.text(), key).string(),
            known_text + '\n' + known_signature);
}

TEST(NoteTest, OthersSignaturesAreIgnoredAndAKnownKeysMustBeRight) {
  const VerifierKey key = VerifierKey::parse(known_verifier);
  const std::string witness = "— witness AAAAAAAA\n";
  EXPECT_TRUE(Note::parse(known_text + '\n' + witness + known_signature).is_signed_by(key));
  EXPECT_FALSE(Note::parse(known_text + '\n' + witness).is_signed_by(key));
  EXPECT_FALSE(Note::parse(known_text + "more\n\n" + known_signature).is_signed_by(key));
  Note twice = Note::parse(known_text + '\n' + known_signature + known_signature);
  twice.signatures.back().bytes[0] ^= 1;
  EXPECT_FALSE(twice.is_signed_by(key));
  EXPECT_FALSE(Note::sign(known_text, SigningKey::generate(key.name())).is_signed_by(key));
}

TEST(NoteTest, RefusesWhatIsMalformed) {
  for (const char* note :
       {"", "a\n", "a\n\n", "a\n\n— n AAAAAAAA", "a\n\n- n AAAAAAAA\n", "a\n\n— AAAAAAAA\n", "a\n\n— n AAAA\n",
        "a\n\n— n+ AAAAAAAA\n", "a\n\n— n AAAAAAB=\n", "a\t\n\n— n AAAAAAAA\n", "\xff\n\n— n AAAAAAAA\n"}) {
    EXPECT_THROW((void)Note::parse(note), InputError) << note;
  }
  for (const char* start :
       {"\n1\n", "o\n01\n", "o\n-1\n", "o\n\n", "o\n1 \n", "o\n18446744073709551616\n", "o\n1\nAAAA"})
    EXPECT_THROW((void)Checkpoint::parse(start + known_root + '\n'), InputError) << start;
  for (const std::string& key : {std::string{known_secret}, 'x' + std::string{known_verifier}, std::string{"a+b"},
                                 std::string{known_verifier} + "AAAA"}) {
    EXPECT_THROW((void)VerifierKey::parse(key), InputError) << key;
  }
}

TEST(NoteTest, AStatementPassesForNothingElse) {
  EXPECT_EQ(statement_body(statement_text("bundle", "a\n"), "bundle"), "a\n");
  EXPECT_THROW((void)statement_body(statement_text("bundle", "a\n"), "next key"), InputError);
  EXPECT_THROW((void)statement_body(known_text, "bundle"), InputError);
  EXPECT_THROW((void)Checkpoint::parse(statement_text("1", known_root + '\n')), InputError);
}

}  // namespace
}  // namespace poolbook
