#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/files/import.h"

namespace poolbook {

// `second` seconds into 2026.
[[nodiscard]] Timestamp moment(int second);

// An object of one of Cluster API's kinds, or a Node. `metadata` holds further members, each after a comma.
[[nodiscard]] std::string object_json(std::string_view kind, std::string_view name, std::string_view metadata = {});
[[nodiscard]] std::string created_at(int second);  // For `metadata`.
// A timed line of a Machine, with its newline and `padding` more bytes.
[[nodiscard]] std::string timed_line(int second, std::string_view name, std::size_t padding = 0);

[[nodiscard]] std::string gzipped(std::string_view text);
[[nodiscard]] std::string zstd_packed(std::string_view text);

// "<second> <type> <source> <name>" for each input, and "<second> list <source>" for a complete list.
[[nodiscard]] std::vector<std::string> describe(const std::vector<Item>& items);
[[nodiscard]] std::vector<std::string> names_in(const std::vector<Item>& items);
[[nodiscard]] const Event& event_of(const Item& item);

// Matches a function that throws an `Error` whose message holds all of `parts`.
template <class Error = InputError>
auto refuses(const auto&... parts) {
  return testing::ThrowsMessage<Error>(testing::AllOf(testing::HasSubstr(parts)...));
}

// Keeps what it is given. As the writer does, it has a clock and refuses what is all late.
class RecordingSink : public Sink {
 public:
  void submit(Submission submission, std::function<void(Outcome)> done) override;
  [[nodiscard]] std::string cursor(const std::string& /*key*/) const override { return {}; }

  Timestamp clock;
  std::size_t failing_submission = 0;  // Counts from 1.
  std::function<void()> after_storing = [] {};
  std::vector<bool> refusal_flags;  // Of each submission.
  std::vector<Item> items;
};

// Gives a test a folder of its own.
class FilesTest : public testing::Test {
 protected:
  FilesTest();
  ~FilesTest() override { std::filesystem::remove_all(folder); }

  // Returns the file's path.
  std::string write(std::string_view name, std::string_view content);

  std::filesystem::path folder;
  RecordingSink sink;
};

}  // namespace poolbook
