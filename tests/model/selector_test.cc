#include "model/selector.h"

#include <gtest/gtest.h>

#include "model/errors.h"

namespace poolbook {
namespace {

TEST(Selector, MatchesAsKubernetesDoes) {
  const Labels labels{{"tier", "web"}, {"example.com/empty", ""}};
  for (const char* text : {"", "tier=web", "tier==web", "zone!=a", "tier in (db, web)", "zone notin (a)", "tier,!zone",
                           "example.com/empty="}) {
    EXPECT_TRUE(Selector::parse(text).matches(labels)) << text;
  }
  for (const char* text :
       {"tier=db", "tier!=web", "zone in (a)", "tier notin (web)", "zone", "tier=web,!tier", "zone="}) {
    EXPECT_FALSE(Selector::parse(text).matches(labels)) << text;
  }
}

TEST(Selector, RefusesBrokenSyntax) {
  for (const char* text : {"=a", "a in b", "a in (b", "a=b,", "a b", "!a=b"}) {
    EXPECT_THROW((void)Selector::parse(text), InputError) << text;
  }
}

}  // namespace
}  // namespace poolbook
