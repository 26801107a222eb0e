#include "audit/log_check.h"

#include <fmt/core.h>

#include <algorithm>

namespace poolbook {

LogCheck::LogCheck(std::string subject, Trust trust, std::vector<Claim> claims)
    : trust_(std::move(trust)),
      claims_(std::move(claims)),
      report_{.subject = std::move(subject), .has_keys = trust_.has_keys()} {
  std::ranges::sort(claims_, {}, [](const Claim& claim) { return claim.checkpoint.tree.size; });
  note_root();
}

void LogCheck::start_after(RunningRoot start) {
  tree_ = std::move(start);
  last_ = floor_ = {tree_.size()};
  matched_ = floor_.value;
  report_.first = floor_.value + 1;
  roots_.clear();
  note_root();
}

void LogCheck::follow_key(const Event& event) try {
  if (event.envelope.type == EventType::settings_key)
    trust_.follow(KeyChange::read(JsonDocument{*event.data}.root()), event.envelope.seq, report_);
} catch (const InputError& flaw) {
  report_.damage.push_back(Damage::to_event(event.envelope.seq, fmt::format("names no usable key: {}", flaw.what())));
}

void LogCheck::note_pruning(const Event& event) try {
  if (event.envelope.type != EventType::retention_pruned) return;
  PrunedTo pruned = PrunedTo::read(event);
  if (pruned.last.seq != floor_) return;
  (void)RunningRoot{floor_.value, pruned.frontier};
  pruned_to_ = std::move(pruned);
  pruned_by_ = event.envelope.seq;
} catch (const InputError& flaw) {
  report_.damage.push_back(Damage::to_event(event.envelope.seq, fmt::format("is no usable pruning: {}", flaw.what())));
}

void LogCheck::add(const Event& event, const Digest& leaf, const RunningRoot::OnSubtree& on_subtree) {
  const std::uint64_t seq = event.envelope.seq.value;
  const Timestamp time = event.envelope.logged_time.value_or(event.envelope.time);
  if (time < clock_) {
    report_.damage.push_back({fmt::format("the time goes back at event {}, to {}", seq, format_time(time)),
                              SeqRange{std::max<std::uint64_t>(last_.value, 1), seq}});
  }
  follow_key(event);
  note_pruning(event);
  erasures_.add(event);
  if (tree_.size() + 1 == seq) {
    tree_.append(leaf, on_subtree);
    note_root();
  }
  last_ = event.envelope.seq;
  clock_ = time;
  if (event.envelope.type == EventType::clock_reset) {
    report_.notes.push_back(fmt::format("event {} took the log's clock back from {}", seq, format_time(time)));
    clock_ = {};
  }
  ++report_.events;
}

Report LogCheck::finish() {
  if (report_.is_full()) {
    report_.notes.push_back(fmt::format("nothing after event {} was read", last_.value));
    return std::move(report_);
  }
  if (floor_ != Sequence{} && !pruned_to_) {
    report_.obstacles.push_back(
        fmt::format("it lacks {}, and no event says that they were pruned. Something was removed, "
                    "or it is filtered, and only a whole log can be proved",
                    describe({1, floor_.value})));
    return std::move(report_);
  }
  for (const Claim& claim : claims_) judge(claim);
  erasures_.finish(trust_, floor_, report_);
  if (pruned_to_)
    report_.notes.push_back(fmt::format("event {} pruned {}", pruned_by_.value, describe({1, floor_.value})));
  if (!report_.damage.empty() || !report_.obstacles.empty()) return std::move(report_);

  if (report_.has_keys && report_.proved == 0 && report_.events != 0) {
    report_.obstacles.emplace_back("no checkpoint covers any of its events: take one with 'poolbook checkpoint'");
  } else if (report_.has_keys && report_.proved < pruned_by_.value) {
    report_.obstacles.emplace_back("no checkpoint covers that pruning, which could hide a removal: take a newer one");
  } else if (matched_ < last_.value) {
    report_.notes.push_back(fmt::format("no checkpoint covers {}", describe({matched_ + 1, last_.value})));
  }
  return std::move(report_);
}

void LogCheck::note_root() {
  for (const Claim& claim : claims_) {
    if (claim.checkpoint.tree.size == tree_.size()) roots_[tree_.size()] = tree_;
  }
}

void LogCheck::judge(const Claim& claim) {
  const auto& [size, root] = claim.checkpoint.tree;
  const std::optional<VerifierKey> key = trust_.trusted_signer(claim, report_);
  const auto found = roots_.find(size);
  if (found == roots_.end()) {
    if (tree_.size() != last_.value) return;  // What was skipped has been reported.
    if (size < last_.value) {
      report_.obstacles.push_back(fmt::format("{} ends at event {}, before the log begins", claim.name, size));
      return;
    }
    const SeqRange missing{last_.value + 1, size};
    report_.damage.push_back(
        {fmt::format("it ends too soon: {} covers {} too", claim.name, describe(missing)), missing});
  } else if (found->second.joined_to(pruned_to_.value_or(PrunedTo{}).frontier).head().root != root) {
    const SeqRange suspect{matched_ < size ? matched_ + 1 : std::min<std::uint64_t>(size, 1), size};
    report_.damage.push_back(
        {fmt::format("{} has another root: something was changed within {}", claim.name, describe(suspect)), suspect});
  } else {
    matched_ = size;
    if (!key) return;
    report_.proved = size;
    report_.key = key->text();
  }
}

}  // namespace poolbook
