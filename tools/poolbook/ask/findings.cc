#include <fmt/format.h>

#include "ask/asker.h"
#include "ask/cells.h"
#include "commands.h"
#include "net/fetch.h"

namespace poolbook {
namespace {

struct FindingsFlags {
  std::optional<std::string> id;
  std::optional<std::string> pool;
  std::optional<std::string> cluster;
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
  Query query{{"namespace", asker.ns()},
              {"cluster", flags.cluster},
              {"type", flags.type},
              {"severity", flags.severity},
              {"at", pinned(flags.at)},
              {"from", pinned(flags.from)},
              {"to", pinned(flags.to, DateMeans::end_of_day)}};
  if (flags.pool) query.emplace_back("pool", asker.find({"pool", *flags.pool}).name.text());
  if (flags.wants_only_open()) query.emplace_back("state", "open");
  return asker.list("/v1/findings", query);
}

void show_finding(Json finding) {
  const Json subject = finding["subject"];
  print_fields({{"Finding", {finding["type"].text(), Tone::strong}},
                {"Severity", severity_cell(finding["severity"])},
                {"About", fmt::format("{} {}", subject["kind"].text(), subject["name"].text())},
                {"Pool", finding["pool"].text()},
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
  command.flag("--cluster", "NS/NAME", flags->cluster, "Only this cluster's");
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
