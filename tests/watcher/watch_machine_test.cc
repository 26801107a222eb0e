#include "ingest/kubernetes/watch_machine.h"

#include <gtest/gtest.h>

#include <set>

namespace poolbook::kube {
namespace {

using namespace std::chrono_literals;
using State = WatchStatus::State;

WatchMachine machine_at(const std::string& position, bool optional = false) {
  return {{.timeout = 60s, .optional = optional}, position};
}

WatchMachine live_at(const std::string& position, bool optional = false) {
  WatchMachine machine = machine_at(position, optional);
  std::ignore = machine.start();
  std::ignore = machine.on(Probed{position});
  machine.stream_opened();
  EXPECT_EQ(machine.status().state, State::caught_up);
  return machine;
}

bool follows(const Step& step, const std::string& from, std::chrono::seconds timeout) {
  return step.request == decltype(step.request){Follow{from, timeout}};
}
bool probes(const Step& step) { return std::holds_alternative<Probe>(step.request); }
bool checks(const Step& step) { return std::holds_alternative<CheckPage>(step.request); }
bool lists(const Step& step, const std::string& token = "") {
  return std::holds_alternative<ListPage>(step.request) && std::get<ListPage>(step.request).token == token;
}

// It has listed two objects at 10, and a watch has then passed in silence while the cluster went on to 500.
WatchMachine silent_at_10(bool skips_ahead = false) {
  WatchMachine machine{{.timeout = 60s, .skips_ahead = skips_ahead}, ""};
  std::ignore = machine.start();
  std::ignore = machine.on(PageStored{"", "10", 2});
  machine.stream_opened();
  EXPECT_TRUE(probes(machine.on(StreamEnded{60s})));
  EXPECT_TRUE(follows(machine.on(Probed{"500"}), "10", 60s));
  return machine;
}

TEST(WatchMachine, ListsEveryPageAndIsCaughtUpOnlyOnceItsWatchIsAccepted) {
  WatchMachine machine = machine_at("");
  EXPECT_TRUE(lists(machine.start()));
  EXPECT_TRUE(lists(machine.on(PageStored{"more", "50"}), "more"));
  EXPECT_TRUE(follows(machine.on(PageStored{"", "50"}), "50", 60s));
  EXPECT_EQ(machine.status().state, State::behind);
  machine.stream_opened();
  EXPECT_EQ(machine.status().state, State::caught_up);
}

TEST(WatchMachine, AResumedWatchIsBehindUntilItReachesTheHead) {
  WatchMachine machine = machine_at("95");
  EXPECT_TRUE(probes(machine.start()));
  EXPECT_TRUE(follows(machine.on(Probed{"100"}), "95", 1s));
  machine.stream_opened();
  machine.batch_stored("99");
  EXPECT_EQ(machine.status().state, State::behind);
  machine.batch_stored("100");
  EXPECT_EQ(machine.status().state, State::caught_up);
}

TEST(WatchMachine, ABacklogShortOfTheHeadHasBeenReadOnceAWatchPassesEmptyAndAListAgrees) {
  WatchMachine machine = machine_at("10");
  std::ignore = machine.start();
  std::ignore = machine.on(Probed{"100"});
  machine.batch_stored("20");
  EXPECT_TRUE(follows(machine.on(StreamEnded{1s}), "20", 1s));
  machine.stream_opened();
  EXPECT_EQ(machine.status().state, State::behind);
  EXPECT_TRUE(checks(machine.on(StreamEnded{1s})));
  EXPECT_TRUE(follows(machine.on(PageChecked{"", "110", {"7", "20"}}), "20", 60s));
  machine.stream_opened();
  EXPECT_EQ(machine.status().state, State::caught_up);
}

TEST(WatchMachine, AWatchClosedAtOnceProvesNothingAndIsNotHammered) {
  WatchMachine machine = machine_at("10");
  std::ignore = machine.start();
  std::ignore = machine.on(Probed{"100"});
  const Step step = machine.on(StreamEnded{5ms});
  EXPECT_GT(step.delay, 0s);
  EXPECT_TRUE(follows(machine.on(Probed{"100"}), "10", 1s));
}

TEST(WatchMachine, AWatchThatReachesTheHeadIsRenewedWithoutAList) {
  WatchMachine machine = silent_at_10();
  machine.batch_stored("500");  // A bookmark.
  EXPECT_TRUE(probes(machine.on(StreamEnded{60s})));
  EXPECT_TRUE(follows(machine.on(Probed{"900"}), "500", 60s));
  EXPECT_EQ(machine.status().state, State::caught_up);
}

TEST(WatchMachine, AQuietWatchOpensNoGapAndOnlyThatOfEventsSkipsAhead) {
  for (const bool skips_ahead : {false, true}) {
    WatchMachine machine = silent_at_10(skips_ahead);
    EXPECT_TRUE(checks(machine.on(StreamEnded{60s})));
    EXPECT_TRUE(checks(machine.on(PageChecked{"more", "900", {"10"}})));
    EXPECT_TRUE(follows(machine.on(PageChecked{"", "900", {"9"}}), skips_ahead ? "900" : "10", 60s));
    EXPECT_TRUE(machine.is_up_to_date());
    EXPECT_EQ(machine.status().state, State::caught_up);
  }
}

TEST(WatchMachine, AChangeThatOnlyAListShowsIsAGapUntilTheWatchDeliversIt) {
  const std::vector<std::string> changed{"9", "400"};
  const std::vector<std::string> deleted{"9"};
  for (const auto& listed : {changed, deleted}) {
    WatchMachine machine = silent_at_10(true);
    std::ignore = machine.on(StreamEnded{60s});
    EXPECT_TRUE(follows(machine.on(PageChecked{"", "900", listed}), "10", 5s));
    EXPECT_TRUE(probes(machine.on(StreamEnded{5s})));
    EXPECT_EQ(machine.status().since, WatchStatus::Since::last_up_to_date);
    EXPECT_TRUE(follows(machine.on(Probed{"950"}), "10", 5s));
    machine.stream_opened();
    EXPECT_EQ(machine.status().state, State::behind);
    machine.batch_stored("400");
    EXPECT_EQ(machine.status().state, State::behind);
    machine.batch_stored("950");
    EXPECT_EQ(machine.status().state, State::caught_up);
  }
}

TEST(WatchMachine, AChangeBetweenAWatchAndItsCheckOpensNoGap) {
  WatchMachine machine = silent_at_10();
  std::ignore = machine.on(StreamEnded{60s});
  std::ignore = machine.on(PageChecked{"", "900", {"9", "10", "899"}});
  machine.batch_stored("899", 1);
  EXPECT_TRUE(checks(machine.on(StreamEnded{5s})));
  EXPECT_TRUE(follows(machine.on(PageChecked{"", "910", {"9", "10", "899"}}), "899", 60s));
  EXPECT_EQ(machine.status().state, State::caught_up);
}

TEST(WatchMachine, AWatchThatResumesOnAStalledCacheDoesNotCatchUp) {
  WatchMachine machine = machine_at("10");
  std::ignore = machine.start();
  std::ignore = machine.on(Probed{"100"});
  EXPECT_TRUE(checks(machine.on(StreamEnded{1s})));
  std::ignore = machine.on(PageChecked{"", "100", {"50"}});
  machine.stream_opened();
  EXPECT_EQ(machine.status().state, State::behind);
}

TEST(WatchMachine, AVersionFromTheFutureOrWithoutOrderMeansListingAgain) {
  for (const char* head : {"999", "opaque"}) {
    WatchMachine machine = live_at("1000");
    std::ignore = machine.on(StreamEnded{60s});
    EXPECT_TRUE(lists(machine.on(Probed{head})));
    EXPECT_EQ(machine.status().state, State::behind);
  }
}

TEST(WatchMachine, ExpiryOfAWatchOrOfAPageTokenStartsAList) {
  WatchMachine machine = live_at("10");
  EXPECT_TRUE(lists(machine.on(Failure{.status = 410})));
  EXPECT_EQ(machine.status().reason, "the watch expired");
  std::ignore = machine.on(PageStored{"more", "50"});
  EXPECT_TRUE(lists(machine.on(Failure{.status = 410})));
}

TEST(WatchMachine, ThrottlingIsObeyedAndCostsNoProgress) {
  WatchMachine machine = machine_at("");
  std::ignore = machine.start();
  std::ignore = machine.on(PageStored{"more", "50"});
  const Step step = machine.on(Failure{.status = 429, .retry_after = 7s});
  EXPECT_TRUE(lists(step, "more"));
  EXPECT_EQ(step.delay, 7s);
  std::ignore = machine.on(PageStored{"", "50"});
  EXPECT_TRUE(probes(machine.on(Failure{.status = 429})));
}

TEST(WatchMachine, AfterAFailureItResumesFromWhatWasStored) {
  WatchMachine machine = live_at("10");
  machine.batch_stored("12");
  EXPECT_TRUE(probes(machine.on(Failure{.reason = "disk full"})));
  EXPECT_EQ(machine.status(), (WatchStatus{.reason = "disk full"}));
  EXPECT_TRUE(follows(machine.on(Probed{"15"}), "12", 1s));
}

TEST(WatchMachine, PagesShrinkWhenTooLarge) {
  WatchMachine machine = machine_at("");
  const int limit = std::get<ListPage>(machine.start().request).limit;
  EXPECT_LT(std::get<ListPage>(machine.on(Failure{.too_large = true}).request).limit, limit);
}

TEST(WatchMachine, OnlyAnOptionalResourceIsExcusedWhileForbidden) {
  WatchMachine essential = live_at("10");
  std::ignore = essential.on(Failure{.status = 403});
  EXPECT_EQ(essential.status().state, State::behind);

  WatchMachine optional = machine_at("", true);
  std::ignore = optional.start();
  EXPECT_TRUE(probes(optional.on(Failure{.status = 403})));
  EXPECT_EQ(optional.status().state, State::excused);
  EXPECT_TRUE(lists(optional.on(Probed{"20"})));
  EXPECT_EQ(optional.status().state, State::behind);

  // What it has stored would go stale.
  std::ignore = optional.on(PageStored{.resource_version = "20"});
  EXPECT_TRUE(probes(optional.on(Failure{.status = 403})));
  EXPECT_EQ(optional.status().state, State::behind);
}

TEST(Backoff, GrowsToItsLimitWithJitter) {
  std::set<Duration> longest;
  for (std::uint32_t seed = 1; seed <= 20; ++seed) {
    Backoff backoff{seed};
    EXPECT_LE(backoff.next(), 250ms);
    for (int i = 0; i < 100; ++i) std::ignore = backoff.next();
    longest.insert(backoff.next());
    EXPECT_EQ(backoff.next(24h), 5min);
  }
  EXPECT_GT(longest.size(), 10);
  EXPECT_GE(*longest.begin(), 15s);
  EXPECT_LE(*longest.rbegin(), 30s);
}

}  // namespace
}  // namespace poolbook::kube
