#include "audit/log_check.h"

#include <fmt/core.h>

#include <algorithm>

namespace poolbook {

LogCheck::LogCheck(std::string subject, Trust trust, std::vector<Claim> claims, RunningRoot start)
    : trust_(std::move(trust)),
      claims_(std::move(claims)),
      tree_(std::move(start)),
      last_{tree_.size()},
      report_{.subject = std::move(subject), .has_keys = trust_.has_keys()} {
  std::ranges::sort(claims_, {}, [](const Claim& claim) { return claim.checkpoint.tree.size; });
  note_root();
}

void LogCheck::add(const Event& event, const Digest& leaf, const RunningRoot::OnSubtree& on_subtree) {
  const std::uint64_t seq = event.envelope.seq.value;
  if (event.envelope.time < clock_) {
    report_.damage.push_back(
        {fmt::format("the time goes back at event {}, to {}", seq, format_time(event.envelope.time)),
         SeqRange{std::max<std::uint64_t>(last_.value, 1), seq}});
  }
  if (event.envelope.type == EventType::settings_key) {
    try {
      trust_.follow(KeyChange::read(JsonDocument{*event.data}.root()), event.envelope.seq, report_);
    } catch (const InputError& flaw) {
      report_.damage.push_back({fmt::format("event {} names no usable key: {}", seq, flaw.what()), SeqRange{seq, seq}});
    }
  }
  if (tree_.size() + 1 == seq) {
    tree_.append(leaf, on_subtree);
    note_root();
  }
  last_ = event.envelope.seq;
  clock_ = event.envelope.time;
  ++report_.events;
}

Report LogCheck::finish() {
  if (report_.is_full()) {
    report_.notes.push_back(fmt::format("nothing after event {} was read", last_.value));
    return std::move(report_);
  }
  for (const Claim& claim : claims_) judge(claim);
  if (!report_.damage.empty() || !report_.obstacles.empty()) return std::move(report_);

  if (report_.has_keys && report_.proved == 0 && report_.events != 0) {
    report_.obstacles.emplace_back("no checkpoint covers any of its events: take one with 'poolbook checkpoint'");
  } else if (matched_ < last_.value) {
    report_.notes.push_back(fmt::format("no checkpoint covers {}", describe({matched_ + 1, last_.value})));
  }
  return std::move(report_);
}

void LogCheck::note_root() {
  for (const Claim& claim : claims_) {
    if (claim.checkpoint.tree.size == tree_.size()) roots_[tree_.size()] = tree_.head().root;
  }
}

void LogCheck::judge(const Claim& claim) {
  const auto& [size, root] = claim.checkpoint.tree;
  const std::optional<VerifierKey> key = trust_.voucher(claim, report_);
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
  } else if (found->second != root) {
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
