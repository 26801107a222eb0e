#include "http/routes.h"
#include "http/state_lists.h"
#include "projections/health.h"

namespace poolbook {
namespace {

void write_target(JsonWriter& json, const Target& target) {
  const Judgement& judgement = target.judgement;
  json.member("machine", target.machine->meta.name).member_or_null("node", target.machine->node);
  json.member("verdict", name_of(judgement.verdict)).member_or_null("reason", judgement.reason);
  json.member_or_null("message", judgement.message).member("nextCheck", judgement.next_check);
}

bool write_listed_check(JsonWriter& json, FleetAt& fleet, const Listed& item) {
  const ClusterView view = fleet.cluster(item.cluster);
  const auto* check = view.scope.find<HealthCheck>(item.name);
  if (check == nullptr) return false;
  const Health health = judge_health(*check, view);
  write_identity(json, "MachineHealthCheck", check->meta, view);
  json.member("expected", health.targets.size()).member("healthy", health.healthy);
  json.object("limit", [&] {
    json.member("spec", health.limit_spec).member("min", health.min_unhealthy).member("max", health.max_unhealthy);
  });
  json.member("remediationAllowed", health.remediation_allowed());
  json.array("skipped", [&] {
    for (const SkippedMachine& skipped : health.skipped) {
      json.object([&] { json.member("machine", skipped.machine->meta.name).member("reason", skipped.reason); });
    }
  });
  json.array("targets", [&] {
    for (const Target& target : health.targets) json.object([&] { write_target(json, target); });
  });
  return true;
}

Response list_health_checks(const Call& call) {
  StateList list{call};
  list.add_all<HealthCheck>([](const HealthCheck& /*check*/) { return true; });
  return list.reply(write_listed_check);
}

Response get_health_check(const Call& call) { return state_reply(call, "MachineHealthCheck", write_listed_check); }

}  // namespace

Handlers health_routes() { return {{"listHealthChecks", list_health_checks}, {"getHealthCheck", get_health_check}}; }

}  // namespace poolbook
