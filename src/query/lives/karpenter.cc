#include "query/lives/karpenter.h"

#include <fmt/format.h>

#include "projections/members.h"

namespace poolbook {
namespace {

// Karpenter deletes a NodeClaim at once after it has said why, or after the claim has expired.
constexpr std::chrono::minutes longest_reaction{10};

// Reads `Drifted`, `Underutilized` or `Empty`, or one of their older names, anywhere in the text.
std::optional<LifeEnd::Cause> disruption_named_in(std::string_view text) {
  const auto has = [lower = lower_case(text)](std::string_view part) { return lower.find(part) != std::string::npos; };
  if (has("drift")) return LifeEnd::Cause::drift;
  if (has("expir")) return LifeEnd::Cause::expiry;
  if (has("underutilized") || has("empt") || has("consolidat")) return LifeEnd::Cause::consolidation;
  return std::nullopt;
}

class KarpenterJudge {
 public:
  using Cause = LifeEnd::Cause;
  using Fit = std::optional<LifeEnd>;

  KarpenterJudge(const LifeTraces& life, const LifeStep& sign, const Circumstances& around, const ActorOf& actor_of)
      : life_(life), sign_(sign), around_(around), actor_of_(actor_of) {}

  [[nodiscard]] Fit judge() const {
    for (const auto cause : {&KarpenterJudge::by_interruption, &KarpenterJudge::by_disruption,
                             &KarpenterJudge::by_repair, &KarpenterJudge::by_expiry, &KarpenterJudge::by_drift_alone}) {
      if (Fit end = (this->*cause)()) return end;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] Fit by_interruption() const {
    if (const NodeEvent* event = last_event("SpotInterrupted"))
      return quoting(*event, Cause::spot, "The cloud reclaimed its Spot instance.");
    for (const std::string_view reason : {"InstanceTerminating", "InstanceStopping", "InstanceUnhealthy"}) {
      // The cloud also tells of the termination that Karpenter itself asks for.
      if (const NodeEvent* event = last_event(reason); event != nullptr && event->seen.time <= sign_.item.time)
        return quoting(*event, Cause::cloud, "The cloud was about to end its instance.");
    }
    return std::nullopt;
  }

  [[nodiscard]] Fit by_disruption() const {
    const std::string reason = claim_ != nullptr ? life_.machine->last().disruption->reason : "";
    const NodeEvent* event = last_event("DisruptionTerminating");
    const auto cause = disruption_named_in(!reason.empty() || event == nullptr ? reason : event->message);
    if (!cause) return std::nullopt;
    LifeEnd end = *cause == Cause::drift
                      ? drift()
                      : LifeEnd{*cause,
                                fmt::format("Karpenter removed it {}{}.",
                                            *cause == Cause::expiry ? "as it had expired" : "in a consolidation",
                                            reason.empty() ? "" : ": " + reason),
                                sign_.actor};
    if (event != nullptr) add_quote(*event, end);
    return end;
  }

  // Only a repair gives the drain no time: its deadline is set before the claim is deleted.
  [[nodiscard]] Fit by_repair() const {
    if (claim_ == nullptr || !claim_->disruption->termination_deadline || claim_->meta.deleting_since)
      return std::nullopt;
    return LifeEnd{Cause::remediation, "Karpenter's node repair replaced it, without a drain.", sign_.actor};
  }

  [[nodiscard]] Fit by_expiry() const {
    if (claim_ == nullptr) return std::nullopt;
    // In v1beta1 a claim has this condition, and no `expireAfter` of its own.
    if (const Condition* expired = find_condition(claim_->conditions, "Expired");
        expired != nullptr && expired->status == "True")
      return LifeEnd{Cause::expiry, "Karpenter removed it as it had expired.", sign_.actor};
    if (!claim_->disruption->expire_after) return std::nullopt;
    const Timestamp expired_at = claim_->meta.created_at + *claim_->disruption->expire_after;
    const Timestamp deleted_at = life_.machine->last().meta.deleting_since.value_or(sign_.item.time);
    if (deleted_at < expired_at) return std::nullopt;
    return LifeEnd{Cause::expiry,
                   fmt::format("Karpenter removed it as it had expired: expireAfter is {}.",
                               format_duration(*claim_->disruption->expire_after)),
                   sign_.actor};
  }

  // Karpenter taints a Node before it deletes it only in a drift or a consolidation.
  [[nodiscard]] Fit by_drift_alone() const {
    if (claim_ == nullptr || claim_->disruption->drift_reason.empty() || !life_.node ||
        !is_karpenters_choice(life_.node->before(sign_.item.seq)))
      return std::nullopt;
    const Condition* consolidatable = find_condition(claim_->conditions, "Consolidatable");
    return consolidatable != nullptr && consolidatable->status == "True" ? std::nullopt : Fit{drift()};
  }

  [[nodiscard]] LifeEnd drift() const {
    const std::string reason = claim_ != nullptr ? claim_->disruption->drift_reason : "";
    LifeEnd end{Cause::drift,
                fmt::format("Karpenter replaced it as it had drifted{}.", reason.empty() ? "" : ": " + reason),
                sign_.actor};
    const bool follows_rollout =
        around_.rollout && life_.from() < around_.rollout->opened_at && (reason.empty() || reason == "NodePoolDrifted");
    if (!follows_rollout) return end;
    const HistoryItem& change = end.evidence.emplace_back(change_behind(*around_.rollout));
    end.actor = actor_of_(change);
    end.summary += fmt::format(" Its NodePool had been changed{}.", by_whom(end.actor));
    return end;
  }

  [[nodiscard]] const NodeEvent* last_event(std::string_view reason) const {
    for (const NodeEvent& event : std::views::reverse(around_.events)) {
      if (event.reason == reason && event.seen.time + longest_reaction >= sign_.item.time) return &event;
    }
    return nullptr;
  }

  static void add_quote(const NodeEvent& event, LifeEnd& end) {
    end.summary += fmt::format(" Karpenter says: {}", event.message);
    end.evidence.push_back({.seq = event.seen.seq,
                            .time = event.seen.time,
                            .summary = fmt::format("Event {}: {}", event.reason, event.message)});
  }

  [[nodiscard]] LifeEnd quoting(const NodeEvent& event, Cause cause, std::string summary) const {
    LifeEnd end{cause, std::move(summary), sign_.actor};
    add_quote(event, end);
    return end;
  }

  const LifeTraces& life_;
  const LifeStep& sign_;
  const Circumstances& around_;
  const ActorOf& actor_of_;
  // As it was before the end began. This is null with only the Node at hand.
  const Machine* claim_ =
      life_.machine && life_.machine->last().is_claim() ? &life_.machine->before(sign_.item.seq) : nullptr;
};

}  // namespace

std::optional<LifeEnd> end_by_karpenter(const LifeTraces& life, const LifeStep& sign, const Circumstances& around,
                                        const ActorOf& actor_of) {
  return KarpenterJudge{life, sign, around, actor_of}.judge();
}

}  // namespace poolbook
