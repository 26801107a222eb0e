#include "audit/trust.h"

#include <fmt/core.h>

#include <algorithm>

namespace poolbook {

Claim Claim::of(std::string name, Note note) {
  Checkpoint checkpoint = Checkpoint::parse(note.text);
  return {std::move(name), std::move(note), std::move(checkpoint)};
}

Trust::Trust(const std::vector<VerifierKey>& given) : has_keys_(!given.empty()) {
  for (const VerifierKey& key : given) entry_for(key).trusted = true;
}

void Trust::know(const VerifierKey& key) { (void)entry_for(key); }

void Trust::follow(const KeyChange& change, std::optional<Sequence> seq, Report& report) {
  const std::string event = seq ? fmt::format("event {}", seq->value) : "an event";
  know(change.key);
  if (change.previous) know(*change.previous);
  if (change.starts_new_log()) {
    report.notes.push_back(fmt::format("{} began a new log, under {}, since {}: events may have been lost there", event,
                                       change.key.label(), change.reason));
    return;
  }
  if (!change.is_endorsed() || entry_for(*change.previous).retired) {
    report.damage.push_back({fmt::format("{} changes the key without the word of the key in force", event),
                             seq ? std::optional{SeqRange{seq->value, seq->value}} : std::nullopt});
    return;
  }
  Known& previous = entry_for(*change.previous);
  previous.retired = seq;
  if (previous.trusted) entry_for(change.key).trusted = true;
  report.notes.push_back(fmt::format("at {}, {} handed on to {}", event, change.previous->label(), change.key.text()));
}

std::optional<VerifierKey> Trust::trusted_signer(const Note& note, std::uint64_t size, std::string_view name,
                                                 Report& report) const {
  const auto refuse = [&](const std::string& why) {
    report.damage.push_back({fmt::format("{} {}", name, why)});
    return std::nullopt;
  };
  std::optional<VerifierKey> found;
  for (const auto& [key, trusted, retired] : known_) {
    if (!note.names(key)) continue;
    if (!note.is_signed_by(key)) return refuse(fmt::format("has a false signature in the name of {}", key.label()));
    if (retired && retired->value <= size)
      return refuse(fmt::format("is signed by {}, which was retired at event {}", key.label(), retired->value));
    if (trusted) found = key;
  }
  if (found) return found;
  const std::string why = fmt::format("is signed by {}, which was not given to trust", note.signatures.front().label());
  if (has_keys_) return refuse(why);
  report.notes.push_back(fmt::format("{} {}", name, why));
  return std::nullopt;
}

std::optional<VerifierKey> Trust::trusted_signer(const Claim& claim, Report& report) const {
  std::optional<VerifierKey> key = trusted_signer(claim.note, claim.checkpoint.tree.size, claim.name, report);
  if (!key || key->name() == claim.checkpoint.origin) return key;
  report.damage.push_back(
      {fmt::format("{} is of the log {}, but signed for {}", claim.name, claim.checkpoint.origin, key->name())});
  return std::nullopt;
}

Trust::Known& Trust::entry_for(const VerifierKey& key) {
  const auto found = std::ranges::find(known_, key, &Known::key);
  return found != known_.end() ? *found : known_.emplace_back(Known{key});
}

}  // namespace poolbook
