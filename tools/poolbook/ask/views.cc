#include "ask/views.h"

#include <fmt/ranges.h>

#include <map>
#include <ranges>

#include "ask/cells.h"
#include "model/cloud_event.h"

namespace poolbook {
namespace {

using JsonByName = std::map<std::string_view, Json>;

Cell title_cell(Json object) {
  return {fmt::format("{}/{}{}{}", object["namespace"].text(), object["name"].text(),
                      object["paused"].is_true() ? ", paused" : "",
                      object["deletingSince"] ? ", being deleted since " + time_text(object["deletingSince"]) : ""),
          Tone::strong};
}

std::string moment_text(Json reply) {
  return fmt::format("{} (event {})", time_text(reply["at"]), text_of(reply["seq"]));
}

Cell verdict_cell(Json target) {
  const std::string_view verdict = target["verdict"].text();
  if (verdict == "pending") return {"pending until " + time_text(target["nextCheck"]), Tone::warning};
  return {verdict, verdict == "unhealthy" ? Tone::bad : Tone::plain};
}

Cell limit_cell(Json check) {
  const bool is_allowed = check["remediationAllowed"].is_true();
  return {fmt::format("{} of {} healthy; the limit is {}, so remediation is {}", text_of(check["healthy"]),
                      text_of(check["expected"]), check["limit"]["spec"].text(), is_allowed ? "allowed" : "blocked"),
          is_allowed ? Tone::plain : Tone::bad};
}

std::string infrastructure_text(Json infrastructure) {
  if (!infrastructure["kind"]) return "";
  std::string text = fmt::format("{} {}", infrastructure["kind"].text(), infrastructure["name"].text());
  if (infrastructure["reason"])
    text += fmt::format(": {}", infrastructure["message"].or_else(infrastructure["reason"]).text());
  return text;
}

// One row for each Node, then for each instance with no Node, then for each Machine with neither.
std::vector<Row> member_rows(Json pool, const JsonByName& verdicts) {
  std::multimap<std::string_view, Json> machines;
  for (const Json machine : pool["machines"].items()) machines.emplace(machine["providerID"].text(), machine);
  std::vector<Row> rows;
  const auto add = [&](Json node, Cell status, std::string_view provider_id) {
    const auto taken = machines.extract(provider_id);
    const Json machine = taken ? taken.mapped() : Json{};
    const auto verdict = verdicts.find(machine["name"].text());
    rows.push_back({node["name"].text(), std::move(status), node["version"].text(), node["zone"].text(),
                    machine["name"].string() + (machine["deletingSince"] ? " (deleting)" : ""),
                    verdict == verdicts.end() ? "" : verdict_cell(verdict->second), instance_key(provider_id)});
  };
  for (const Json node : pool["nodeRefs"].items()) add(node, node_status_cell(node), node["providerID"].text());
  for (const Json id : pool["missingProviderIDs"].items()) add({}, {"NoNode", Tone::bad}, id.text());
  while (!machines.empty()) add({}, {"NotListed", Tone::warning}, machines.begin()->first);
  return rows;
}

std::vector<Row> operation_rows(Json pool) {
  std::vector<Row> rows;
  for (const Json operation : pool["operations"].items()) {
    if (operation["endedAt"] && operation["endedAt"].text() <= pool["at"].text()) continue;
    std::vector<std::string_view> missing;
    for (const Json lack : operation["missing"].items()) missing.push_back(lack.text());
    rows.push_back({fmt::format("{} from {} to {}", operation["type"].text(), text_of(operation["old"]),
                                text_of(operation["new"])),
                    time_text(operation["startedAt"]), actor_cell(operation["actor"]),
                    operation["endedAt"]
                        ? fmt::format("{} at {}", operation["state"].text(), time_text(operation["endedAt"]))
                        : fmt::format("still waits: {}", fmt::join(missing, "; "))});
  }
  return rows;
}

std::string yes_or_no(Json flag) { return !flag ? "" : flag.is_true() ? "yes" : "no"; }

}  // namespace

void show_pool(Json pool) {
  const Json replicas = pool["replicas"];
  const Json reported = pool["reported"];
  print_fields(
      {{"Pool", title_cell(pool)},
       {"Cluster", pool["cluster"].text()},
       {"At", moment_text(pool)},
       {"Ready", ready_cell(replicas["ready"], replicas["desired"])},
       {"Instances", fmt::format("{} listed, {} joined", text_of(replicas["instances"]), text_of(replicas["joined"]))},
       {"Version", pool["version"]["desired"].text()},
       {"Kubelets", counts_text(pool["version"]["nodes"])},
       {"Its status says", reported["phase"] ? fmt::format("{}, {} ready", reported["phase"].text(),
                                                           reported["readyReplicas"].integer().value_or(0))
                                             : ""},
       {"Infrastructure", infrastructure_text(pool["infrastructure"])}});

  JsonByName verdicts;
  for (const Json machine : pool["machines"].items()) verdicts[machine["name"].text()];
  std::vector<Row> checks;
  for (const Json check : pool["healthChecks"].items()) {
    bool is_of_pool = false;
    for (const Json target : check["targets"].items()) {
      const auto known = verdicts.find(target["machine"].text());
      if (known == verdicts.end()) continue;
      is_of_pool = true;
      if (!known->second || target["verdict"].text() == "unhealthy" || known->second["verdict"].text() == "healthy")
        known->second = target;
    }
    if (is_of_pool) checks.push_back({check["name"].text(), limit_cell(check)});
  }
  print_section("Nodes", {"NAME", "STATUS", "VERSION", "ZONE", "MACHINE", "HEALTH", "INSTANCE"},
                member_rows(pool, verdicts));
  print_section("Health checks", {}, checks);

  std::vector<Row> drift;
  for (const Json each : pool["infrastructure"]["drift"].items())
    drift.push_back({each["field"].text(), text_of(each["want"]), text_of(each["have"])});
  print_section("Drift", {"FIELD", "SPEC", "CLOUD"}, drift);
  print_section("Under way", {"OPERATION", "SINCE", "BY", "OUTCOME"}, operation_rows(pool));
}

void show_cluster(Json cluster) {
  const Json plane = cluster["controlPlane"];
  const Json workers = cluster["workers"];
  std::vector<std::string_view> pools;
  for (const Json pool : cluster["pools"].items()) pools.push_back(pool.text());
  print_fields({{"Cluster", title_cell(cluster)},
                {"At", moment_text(cluster)},
                {"Control plane", plane["quorum"] ? ready_cell(plane["ready"], plane["replicas"]) : "no Nodes"},
                {"Quorum", {yes_or_no(plane["quorum"]), plane["quorum"].is_true() ? Tone::plain : Tone::bad}},
                {"Survives a zone's loss", yes_or_no(plane["survivesZoneLoss"])},
                {"Workers", ready_cell(workers["ready"], workers["replicas"])},
                {"Pools", fmt::format("{}", fmt::join(pools, ", "))}});
  std::map<std::string_view, Row> by_zone;
  for (std::size_t column = 1; const Json part : {plane, workers}) {
    for (const auto& [zone, counts] : part["zones"].members())
      by_zone.try_emplace(zone, Row{zone, "", ""}).first->second[column] =
          ready_cell(counts["ready"], counts["replicas"]);
    ++column;
  }
  const auto zones = std::views::values(by_zone);
  print_section("Zones", {"ZONE", "CONTROL-PLANE", "WORKERS"}, {zones.begin(), zones.end()});
  std::vector<Row> nodes;
  for (const Json node : plane["nodes"].items())
    nodes.push_back({node["name"].text(), node_status_cell(node), node["version"].text(), node["zone"].text()});
  print_section("Control plane", {"NAME", "STATUS", "VERSION", "ZONE"}, nodes);
}

void show_health_check(Json check) {
  print_fields({{"Health check", title_cell(check)},
                {"Cluster", check["cluster"].text()},
                {"At", moment_text(check)},
                {"Machines", limit_cell(check)}});
  std::vector<Row> rows;
  for (const Json target : check["targets"].items())
    rows.push_back({target["machine"].text(), target["node"].text(), verdict_cell(target), target["message"].text()});
  for (const Json skipped : check["skipped"].items())
    rows.push_back({skipped["machine"].text(), "", {"skipped", Tone::faint}, skipped["reason"].text()});
  print_section("Targets", {"MACHINE", "NODE", "VERDICT", "WHY"}, rows);
}

}  // namespace poolbook
