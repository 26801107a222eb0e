#include <fmt/format.h>

#include "ask/cells.h"
#include "ask/focus.h"
#include "commands.h"
#include "net/fetch.h"

namespace poolbook {
namespace {

struct FindingsFlags {
  std::optional<std::string> id;
  std::optional<std::string> pool;
  PoolFlags filter;
  std::optional<std::string> type;
  std::optional<std::string> severity;
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<std::string> at;
  bool all = false;

  [[nodiscard]] bool wants_only_open() const { return !all && !from && !to && !at; }
};

std::string ask_findings(const Asker& asker, const FindingsFlags& flags) {
  if (flags.id) return asker.get("/v1/findings/" + url_encoded(*flags.id));
  Query query{{"namespace", asker.ns()}, {"type", flags.type},         {"severity", flags.severity},
              {"at", pinned(flags.at)},  {"from", pinned(flags.from)}, {"to", pinned(flags.to, DateMeans::end_of_day)}};
  if (flags.wants_only_open()) query.emplace_back("state", "open");
  if (flags.pool)
    return asker.list("/v1/findings", find_focus(asker, {"pool", *flags.pool}, flags.filter).filtering(query));
  query.insert(query.end(), {{"kind", flags.filter.kind}, {"cluster", flags.filter.cluster}});
  return asker.list("/v1/findings", query);
}

void show_finding(Json finding) {
  const Json subject = finding["subject"];
  print_fields({{"Finding", {finding["type"].text(), Tone::strong}},
                {"Severity", severity_cell(finding["severity"])},
                {"About", fmt::format("{} {}", subject["kind"].text(), subject["name"].text())},
                {"Pool", pool_text(finding)},
                {"Cluster", subject["cluster"].text()},
                {"Opened", time_text(finding["openedAt"])},
                {"Closed", finding["closedAt"] ? time_text(finding["closedAt"]) : "not yet"},
                {"Summary", finding["summary"].text()}});
  print_section("Evidence", history_header(), history_rows(finding["evidenceItems"]));
}

}  // namespace

void add_findings(Command program) {
  const auto flags = std::make_shared<FindingsFlags>();
  Command command = program.add_command("findings", "List the open findings, or show one with its evidence");
  command.flag("id", "ID", flags->id, "Show this one");
  command.toggle("--all", flags->all, "Closed ones too, as with --from, --to and --at");
  command.flag("--pool", "NS/NAME", flags->pool, "Only this pool's");
  flags->filter.add_flags_to_filter(command);
  command.flag("--type", "TYPE", flags->type, "Only these, such as ScaleStuck");
  command.flag("--severity", "SEVERITY", flags->severity, "Only these").one_of({"info", "warning", "critical"});
  const Flag at = command.flag("--at", "TIME", flags->at, "Those that were open then");
  command.flag("--from", "TIME", flags->from, "Those that were open at some time since").excludes(at);
  command.flag("--to", "TIME", flags->to, "Those that were open at some time before").excludes(at);
  const auto show = [flags](Json reply) {
    if (flags->id) return show_finding(reply);
    const std::vector<Row> rows = findings_rows(reply["items"]);
    rows.empty() ? print_notice(flags->wants_only_open() ? "No open findings. --all adds closed ones." : "No findings.")
                 : print_table(findings_header(), rows);
    if (!flags->wants_only_open() && !flags->at) return notice_if_unrecorded(reply);
    if (!reply["covered"].is_true())
      print_notice("Warning: not all was being recorded at that moment, and in a gap no finding opens or closes.");
  };
  on_question(command, {[flags](const Asker& asker) { return ask_findings(asker, *flags); }, show});
}

}  // namespace poolbook
