#include "ingest/aws/group_poll.h"

#include "codec/inputs.h"
#include "net/aws/auto_scaling.h"

namespace poolbook::aws {

void GroupPoll::run() try { describe(); } catch (const std::exception& fault) {
  // Once for each gap, since reasons differ in details such as how long a call took.
  if (!stop_.stop_requested() && !has_logged_failure_) {
    lose(fault.what());
    has_logged_failure_ = true;
  }
  throw;
}

void GroupPoll::describe() {
  client_.refresh_credentials();
  const std::string account = client_.account();
  const std::string source = aws_source(account, client_.region());
  // The account is remembered, so that a gap has a source even when STS cannot be reached after a restart.
  if (sink_.cursor(cursor_key()) != account) {
    lose("the credentials are now those of another account");
    sink_.store({.items = {Cursor{cursor_key(), account}}});
    last_heard_.reset();
    has_logged_failure_ = false;
  }
  const std::vector<std::string> groups = describe_groups(client_);
  const Timestamp heard = wall_time();
  Submission submission{
      .items = make_items({.account = account, .region = client_.region(), .groups = {groups.begin(), groups.end()}})};
  if (!last_heard_ && !has_logged_failure_) {
    submission.items.insert(submission.items.begin(), source_lost(source, "not described yet"));
  }
  submission.items.emplace_back(source_covered(source));
  sink_.store(std::move(submission));
  last_heard_ = heard;
  has_logged_failure_ = false;
}

void GroupPoll::lose(const std::string& reason) {
  const std::string account = sink_.cursor(cursor_key());
  if (!account.empty())
    sink_.store({.items = {source_lost(aws_source(account, client_.region()), reason, last_heard_)}});
}

}  // namespace poolbook::aws
