#include <gtest/gtest.h>

#include <future>

#include "codec/inputs.h"
#include "model/limits.h"
#include "recorder/writer.h"
#include "store/temporary_directory.h"

namespace poolbook {
namespace {

TEST(Writer, IsBehindWhileOverItsLimitWaitsAndDropsNothing) {
  const std::string node =
      R"({"apiVersion":"v1","kind":"Node","metadata":{"name":"n","uid":"u","resourceVersion":"1"},)"
      R"("padding":")" +
      std::string(mebibyte, 'x') + "\"}";
  const Input input = *make_input({.type = EventType::object_added, .source = "team/east"}, node, Arrival::timed);
  const TemporaryDirectory directory;
  Store store{directory.path(), Store::Mode::create_or_write};
  std::promise<void> stalled;
  std::promise<void> released;
  std::promise<Sink::Outcome> stored;
  Writer writer{store, {}};
  writer.submit({}, [&](const Sink::Outcome& /*outcome*/) {
    stalled.set_value();
    released.get_future().wait();
  });
  stalled.get_future().wait();

  writer.submit({.items = std::vector<Item>(127, input)}, [](const Sink::Outcome& /*outcome*/) {});
  EXPECT_FALSE(writer.health().is_behind());
  writer.submit({.items = {input}}, [&](Sink::Outcome outcome) { stored.set_value(std::move(outcome)); });
  EXPECT_TRUE(writer.health().is_behind());

  released.set_value();
  EXPECT_EQ(std::get<Receipt>(stored.get_future().get()).duplicates, 1);
  EXPECT_FALSE(writer.health().is_behind());
}

TEST(Writer, FailsWhatIsWithdrawnAndGoesOn) {
  const TemporaryDirectory directory;
  Store store{directory.path(), Store::Mode::create_or_write};
  Writer writer{store, {}};
  EXPECT_THROW(writer.store({.items = {Cursor{"first", "1"}}, .is_withdrawn = [] { return true; }}), StoreError);
  writer.store({.items = {Cursor{"second", "2"}}, .is_withdrawn = [] { return false; }});
  EXPECT_EQ(writer.cursor("first") + writer.cursor("second"), "2");
}

}  // namespace
}  // namespace poolbook
