#pragma once

#include <optional>
#include <set>
#include <string>

#include "model/submission.h"

namespace poolbook::kube {

// A source is covered while none of its watches is behind. Each call returns the record to log, if one is due.
class CoverageLedger {
 public:
  explicit CoverageLedger(std::string source) : source_(std::move(source)) {}

  // Keeps the source from becoming covered until this watch has caught up.
  void expect(const std::string& watch) { behind_.insert(watch); }

  [[nodiscard]] std::optional<Input> behind(const std::string& watch, const std::string& reason,
                                            std::optional<Timestamp> last_heard);
  [[nodiscard]] std::optional<Input> caught_up(const std::string& watch);
  // Stops waiting for a watch. The source is judged again at the next call.
  void forget(const std::string& watch) { behind_.erase(watch); }

  // Tells the ledger that the records which it returned before may not be in the log.
  void store_failed();

 private:
  std::string source_;
  std::set<std::string> behind_;
  bool logged_covered_ = false;
  std::set<std::string> logged_reasons_;  // Of the present gap.
};

}  // namespace poolbook::kube
