// Whatever is taken for a heartbeat reads just as it would have if it had been parsed.

#include "codec/heartbeats.h"

#include <gtest/gtest.h>

#include <boost/algorithm/string/replace.hpp>

#include "codec/inputs.h"
#include "model/limits.h"

namespace poolbook {
namespace {

const Envelope modification{.type = EventType::object_modified, .source = "team/east"};

std::string node_text(std::string_view spec = "{}", std::string_view labels = "{}") {
  return std::string{
             R"({"apiVersion":"v1","kind":"Node","metadata":{"creationTimestamp":"2026-01-01T00:00:00Z","labels":)"}
             .append(labels) +
         R"(,"managedFields":[{"time":"2026-01-01T00:05:00Z"}],"name":"n1","resourceVersion":"1234","uid":"u1"},"spec":)" +
         std::string{spec} +
         R"(,"status":{"conditions":[{"lastHeartbeatTime":"2026-01-01T00:05:00Z","lastTransitionTime":"2026-01-01T00:00:00Z",)"
         R"("status":"True","type":"Ready"}],"nodeInfo":{"kubeletVersion":"v1.33.4"},"pods":110}})";
}

std::optional<Input> after(const std::string& before, const std::string& text,
                           const Envelope& envelope = modification) {
  Heartbeats heartbeats{mebibyte};
  (void)heartbeats.make_input(modification, before, Arrival::timed);
  try {
    std::optional<Input> input = heartbeats.make_input(envelope, text, Arrival::timed);
    return input && input->is_heartbeat() ? input : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Returns how many changes of one byte were taken for a heartbeat.
std::size_t check_each_change_of(const std::string& before) {
  std::size_t taken = 0;
  for (std::size_t at = 0; at < before.size(); ++at) {
    for (const char byte : {'9', '"'}) {
      std::string text = before;
      text[at] = byte;
      const std::optional<Input> heartbeat = text == before ? std::nullopt : after(before, text);
      if (!heartbeat) continue;
      ++taken;
      const Input parsed = make_input(modification, text, Arrival::timed).value();
      const auto& version = std::get<Version>(parsed.change);
      EXPECT_EQ(*heartbeat->event.data, *parsed.event.data);
      EXPECT_EQ(heartbeat->event.envelope.ns, parsed.event.envelope.ns);
      EXPECT_EQ(heartbeat->leaf_start.finish(), parsed.leaf_start.finish());
      EXPECT_EQ(std::get<Version>(heartbeat->change).resource_version, version.resource_version) << text;
      EXPECT_TRUE(heartbeat->likeness->facts == version.facts) << text;
    }
  }
  return taken;
}

TEST(Heartbeats, OnlyTheDigitsOfTheVersionAndOfUnreadTimesMayMove) {
  EXPECT_EQ(check_each_change_of(node_text()), 4 + 14 + 14);
}

TEST(Heartbeats, AMemberThatOnlyHasSuchANameIsNotMistakenForOne) {
  EXPECT_EQ(check_each_change_of(node_text(R"({"taints":[{"key":"k","time":"1"}]})")), 0);
  EXPECT_EQ(check_each_change_of(node_text("{}", R"({"resourceVersion":"1234"})")), 0);
  for (const char* labels :
       {R"({"time":"1"})", R"({"lastHeartbeatTime":"1"})", R"({"a\"time":"1"})", R"({"\u0041":"1"})"})
    EXPECT_EQ(check_each_change_of(node_text("{}", labels)), 0) << labels;
}

TEST(Heartbeats, GosEscapesAndLabelsThatOnlyEndSoDoNotStandInTheWay) {
  EXPECT_EQ(check_each_change_of(node_text("{}", R"({"example.com/start-time":"\u003c1"})")), 4 + 14 + 14);
}

TEST(Heartbeats, ANodeThatIsBeingDeletedHasNone) {
  const std::string deleting = boost::replace_first_copy(node_text(), "creationTimestamp", "deletionTimestamp");
  EXPECT_FALSE(after(deleting, deleting));
}

TEST(Heartbeats, WhitespaceIsAllowedWhereJsonAllowsIt) {
  const std::string spaced = boost::replace_all_copy(node_text(), R"(":)", "\" :\n ");
  const std::optional<Input> heartbeat = after(spaced, spaced);
  ASSERT_TRUE(heartbeat);
  EXPECT_EQ(*heartbeat->event.data, node_text());
  EXPECT_FALSE(after(spaced, boost::replace_all_copy(spaced, "110", "1 10")));
}

TEST(Heartbeats, TheSameTextFromAnotherClusterIsNone) {
  EXPECT_TRUE(after(node_text(), node_text()));
  EXPECT_FALSE(after(node_text(), node_text(), {.type = EventType::object_modified, .source = "team/west"}));
}

}  // namespace
}  // namespace poolbook
