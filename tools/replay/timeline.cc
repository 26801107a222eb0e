#include "timeline.h"

#include <fmt/format.h>

#include <map>

#include "model/names.h"

namespace poolbook {
namespace {

std::string title_of(Json action) {
  return fmt::format("{} {}", action["type"].text(), action["target"].or_else(action["subject"])["name"].text());
}

std::string life_of(Json action) {
  const std::string end = action["closedAt"] ? fmt::format(" at {}", action["closedAt"].text()) : "";
  const std::string overdue = action["overdueAt"] ? fmt::format("overdue at {}, ", action["overdueAt"].text()) : "";
  return fmt::format("opened at {}, {}{}{}", action["openedAt"].text(), overdue, action["state"].text(), end);
}

std::string by_whom(Json actor) {
  std::vector<std::string_view> names;
  for (const Json candidate : actor["candidates"].items()) names.push_back(candidate.text());
  if (actor["name"]) names.push_back(actor["name"].text());
  if (names.empty()) return "";
  return fmt::format(" (by {}{}{}{})", actor["via"].text() == "fieldManager" ? "the program " : "",
                     fmt::join(names, " or "), actor["impersonated"] ? " as " : "", actor["impersonated"].text());
}

// By time; the rows of one moment stay in the order in which they were added.
using Rows = std::multimap<std::string_view, std::string>;

void add_row(Rows& rows, Json time, Json about, std::string_view type, std::string_view text) {
  if (!time) return;
  const std::string_view pool = about["pool"].text();
  rows.emplace(time.text(), fmt::format("{:<19} {}{}{}", type, pool, pool.empty() ? "" : ": ", text));
}

std::string rows_text(Json replay) {
  Rows rows;
  for (const Json item : replay["timeline"].items())
    add_row(rows, item["time"], item, item["type"].text(), item["summary"].string() + by_whom(item["actor"]));
  for (const Json action : replay["actions"].items()) {
    add_row(rows, action["openedAt"], action, "> action due",
            fmt::format("{}: {}", title_of(action), action["message"].text()));
    add_row(rows, action["overdueAt"], action, "! action overdue", title_of(action));
    add_row(rows, action["closedAt"], action, fmt::format("< action {}", action["state"].text()),
            title_of(action) + by_whom(action["closedBy"]));
  }
  for (const Json finding : replay["findings"].items()) {
    add_row(rows, finding["openedAt"], finding, fmt::format("! {}", finding["severity"].text()),
            fmt::format("{}: {}", finding["type"].text(), finding["summary"].text()));
    add_row(rows, finding["closedAt"], finding, "< finding closed", title_of(finding));
  }
  std::string text;
  std::string_view day;
  for (const auto& [time, row] : rows) {
    if (time.substr(0, 10) != day) text += fmt::format("{} (UTC)\n", day = time.substr(0, 10));
    text += fmt::format("  {}  {}\n", time.substr(11, 12), printable(row));
  }
  return text.empty() ? "Nothing happened in this window.\n" : text;
}

std::string differences_text(Json replay) {
  std::string text;
  for (const std::string_view change : {"added", "removed", "moved"}) {
    for (const Json action : replay[change].items()) {
      const std::string before = action["recorded"] ? fmt::format(" (on record: {})", life_of(action["recorded"])) : "";
      text += printable(fmt::format("  {:<8} {}: {}{}", change, title_of(action), life_of(action), before)) + '\n';
    }
  }
  return text;
}

}  // namespace

std::string timeline_text(Json replay, bool is_what_if) {
  std::string text = rows_text(replay);
  text += fmt::format("\nReplayed {} events and reached {} actions and {} findings: {} the record.\n",
                      replay["events"].dump(), replay["actions"].items().size(), replay["findings"].items().size(),
                      replay["identical"].is_true() ? "identical to" : "DIFFERENT from");
  text += differences_text(replay);
  for (const Json recorded : replay["recordedRulesVersions"].items()) {
    if (recorded.integer() == replay["rulesVersion"].integer()) continue;
    text += fmt::format("The record was made by version {} of the rules, and the replay by version {}.\n",
                        recorded.dump(), replay["rulesVersion"].dump());
  }
  if (is_what_if) text += "This is a what-if: the recorded world does not react to what would have been done.\n";
  return text;
}

}  // namespace poolbook
