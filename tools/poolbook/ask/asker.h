#pragma once

// What the commands that only ask have in common.

#include <functional>
#include <map>

#include "ask/csv.h"
#include "codec/json.h"
#include "common/client.h"
#include "common/time_flags.h"

namespace poolbook {

inline constexpr std::size_t largest_page = 1000;

class Asker {
 public:
  Asker(const Location& location, std::optional<std::string> ns, bool wants_all = false)
      : client_(location), ns_(std::move(ns)), wants_all_(wants_all) {}

  [[nodiscard]] std::string get(const std::string& path, const Query& query = {}) const;
  // As a JSON array, through as many pages as it takes to reach `most`.
  [[nodiscard]] std::string items(const std::string& path, Query query, std::size_t most = SIZE_MAX) const;
  // Likewise, as the `items` of a JSON object that also has the reply's `covered` and `unrecordedSeconds`, and
  // a hub's `unreachable` and `fleets`.
  [[nodiscard]] std::string list(const std::string& path, Query query, std::size_t most = SIZE_MAX) const;
  [[nodiscard]] const std::set<std::string>& unreachable() const { return client_.unreachable(); }
  [[nodiscard]] std::string_view searched() const { return client_.searched(); }
  // From `--namespace`.
  [[nodiscard]] const std::optional<std::string>& ns() const { return ns_; }
  // Whether a list that is usually cut to fit a screen should be whole, as it is for `-o csv`.
  [[nodiscard]] bool wants_all() const { return wants_all_; }

 private:
  Client client_;
  std::optional<std::string> ns_;
  bool wants_all_;
};

// The JSON object with more members, whose values are JSON. They replace members of the same name.
[[nodiscard]] std::string with_members(std::string_view object, const std::map<std::string, std::string>& more);

// One command: `ask` gives its answer as JSON, which `-o json` prints and `show` otherwise sets as tables.
struct Question {
  std::function<std::string(const Asker&)> ask;
  std::function<void(Json)> show;
  // A command that lists has this, and so takes `-o csv`. That prints the answer's `items`, or else the answer as one.
  std::function<CsvColumns()> csv_columns = nullptr;
};

// Adds the flags that all of them take.
void on_question(Command command, Question question);

}  // namespace poolbook
