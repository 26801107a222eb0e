#include <fmt/format.h>

#include "ask/asker.h"
#include "ask/cells.h"
#include "ask/views.h"
#include "commands.h"
#include "model/identity.h"

namespace poolbook {
namespace {

struct ShowFlags {
  std::vector<std::string> target;
  std::optional<std::string> at;
};

std::string ask_show(const Asker& asker, const ShowFlags& flags) {
  const std::optional<std::string> asked_at = pinned(flags.at);
  const Focus focus = asker.find(flags.target);
  const std::string state = asker.get(focus.path(), {{"at", asked_at}});
  const JsonDocument parsed{state};
  const std::string at = parsed.root()["at"].string();
  const std::string cluster = focus.name.ns + '/' + parsed.root()["cluster"].string();
  const bool is_pool = focus.kind == machine_pool_kind;
  const Query::value_type place =
      is_pool ? Query::value_type{"pool", focus.name.text()} : Query::value_type{"cluster", cluster};
  std::map<std::string, std::string> more{{"findings", asker.items("/v1/findings", {place, {"at", at}})},
                                          {"actions", asker.items("/v1/actions", {place, {"at", at}})}};
  if (is_pool) {
    const std::string just_after = format_time(parse_user_time(at, {}) + Duration{1});
    more["operations"] = asker.items("/v1/operations", {place, {"from", at}, {"to", just_after}});
    more["machines"] = JsonDocument{asker.get(focus.path() + "/machines", {{"at", at}})}.root()["machines"].dump();
    more["healthChecks"] =
        asker.items("/v1/healthchecks", {{"namespace", focus.name.ns}, {"cluster", cluster}, {"at", at}});
  }
  return with_members(state, more);
}

void show_target(Json reply) {
  const std::string_view kind = reply["kind"].text();
  (kind == machine_pool_kind ? show_pool : kind == "Cluster" ? show_cluster : show_health_check)(reply);
  print_section("Open findings", findings_header(), findings_rows(reply["findings"]));
  std::vector<Row> actions;
  for (const Json action : reply["actions"].items()) {
    const bool is_overdue = action["overdueAt"] && action["overdueAt"].text() <= reply["at"].text();
    actions.push_back({action["type"].text(), action["target"]["name"].text(), time_text(action["openedAt"]),
                       is_overdue ? Cell{"overdue", Tone::bad} : Cell{"open"}, action["message"].text()});
  }
  print_section("What a controller should do", {"ACTION", "TARGET", "SINCE", "STATE", "WHY"}, actions);
  notice_if_uncovered(reply);
}

}  // namespace

void add_show(Command program) {
  const auto flags = std::make_shared<ShowFlags>();
  Command command =
      program.add_command("show", "Show a pool, a cluster or a health check at one moment, and what it waits for");
  command.flag("name", "POOL", flags->target, "[pool|cluster|healthcheck] [NAMESPACE/]NAME").required();
  command.flag("--at", "TIME", flags->at, "The moment; by default the log's clock");
  on_question(command, {[flags](const Asker& asker) { return ask_show(asker, *flags); }, show_target});
}

}  // namespace poolbook
