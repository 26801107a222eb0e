#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "model/submission.h"
#include "net/aws/client.h"

namespace poolbook::aws {

// Records the Auto Scaling groups of one account and region, and when they could not be described.
class GroupPoll {
 public:
  // Keeps references to `client` and `sink`.
  GroupPoll(Client& client, Sink& sink, std::stop_token stop) : client_(client), sink_(sink), stop_(std::move(stop)) {}

  // Polls once. A failure is logged as a gap, so that no group counts as missing, and is then rethrown.
  void run();

 private:
  void describe();
  void lose(const std::string& reason);
  [[nodiscard]] std::string cursor_key() const { return "aws account " + client_.region(); }

  Client& client_;
  Sink& sink_;
  std::stop_token stop_;
  std::optional<Timestamp> last_heard_;
  bool has_logged_failure_ = false;
};

}  // namespace poolbook::aws
