#include "markdown.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "model/names.h"
#include "story.h"

namespace poolbook {
namespace {

// Text that stays text anywhere within a line: no markup, HTML or end of a cell, and no link made of a URL.
std::string plain(std::string_view raw) {
  const std::string text = printable(raw);
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool makes_link = text.compare(i, 3, "://") == 0 || (text[i] == '.' && escaped.ends_with("www"));
    if (makes_link || std::string_view{"\\`*_[]<>|~&#$"}.find(text[i]) != std::string_view::npos) escaped += '\\';
    escaped += text[i];
  }
  return escaped;
}

class PostMortem {
 public:
  explicit PostMortem(Json replay) : replay_(replay), names_(replay), lines_(story_lines(replay)) {
    const std::string_view day = replay["end"].text().substr(0, 10);
    is_one_day_ = replay["start"].text().starts_with(day) && (lines_.empty() || lines_.front().time.starts_with(day));
  }

  std::string write() {
    text_ = fmt::format("# Timeline of {}\n", plain(subject()));
    if (!replay_["start"]) {
      text_ += "\nThe log does not reach this window.\n\n";
      for (const std::string& caveat : caveats_of(replay_)) item(caveat);
      return std::move(text_);
    }
    write_summary();
    write_impact();
    if (replay_["whatIf"] || !replay_["identical"].is_true()) write_differences();
    write_timeline();
    write_findings();
    write_actions();
    write_gaps();
    return std::move(text_);
  }

 private:
  using Cells = std::vector<std::string>;

  [[nodiscard]] std::string subject() const {
    const PoolId pool = pool_of_item(replay_);
    if (pool.empty()) return "the fleet";
    return fmt::format("{} {}{}", pool.kind, pool.text(), pool.cluster.empty() ? "" : " of cluster " + pool.cluster);
  }

  void write_summary() {
    heading("Summary");
    item(fmt::format("From {} to {} UTC ({}).", date_and_time(replay_["start"].text()), when(replay_["end"].text()),
                     time_between(replay_["start"], replay_["end"])));
    if (replay_["whatIf"]) item(fmt::format("With {}. {}", settings_text(replay_), replay_["whatIf"]["note"].text()));
    for (const Json impact : replay_["impact"].items()) {
      const std::size_t times = impact["shortfalls"].items().size();
      if (times == 0) continue;
      const std::chrono::duration<double> total{impact["secondsBelowDesired"].number().value_or(0)};
      item(fmt::format("Pool {} had fewer Ready Nodes than desired for {}, in {}.", names_.of(pool_of_item(impact)),
                       rounded_duration(std::chrono::round<Duration>(total)), counted(times, "period")));
    }
    item("Findings: " + tally("findings", [](Json /*finding*/) { return true; }) + '.');
    item("Overdue actions: " + tally("actions", [](Json action) { return !!action["overdueAt"]; }) + '.');
    if (const std::size_t gaps = replay_["gaps"].items().size(); gaps != 0)
      item(fmt::format("The record has {} in its coverage.", counted(gaps, "gap")));
    item(outcome_of(replay_));
    for (const std::string& caveat : caveats_of(replay_)) item(caveat);
  }

  void write_impact() {
    heading("Impact");
    std::vector<Cells> rows;
    for (const Json impact : replay_["impact"].items()) {
      for (const Json span : impact["shortfalls"].items()) {
        rows.push_back({names_.of(pool_of_item(impact)), when(span["from"].text()), ending(span["to"]),
                        lasted(span["from"], span["to"]),
                        fmt::format("{} of {}", span["ready"].dump(), span["desired"].dump())});
      }
    }
    table({"Pool", "Below desired from", "To", "For", "Ready at worst"}, rows,
          "No pool was seen to have fewer Ready Nodes than desired.");
  }

  void write_differences() {
    heading(replay_["whatIf"] ? "What if" : "Differences from the record");
    if (replay_["whatIf"]) text_ += fmt::format("With {}:\n\n", plain(settings_text(replay_)));
    std::vector<Cells> rows;
    for (const auto& [change, title, detail] : story_differences(replay_))
      rows.push_back({std::string{change}, title, detail});
    table({"Change", "Action or finding", "When"}, rows, "Every action and finding is as on record.");
  }

  // Actions that were done in time are routine, and have their own table.
  void write_timeline() {
    heading("Timeline");
    std::vector<Cells> rows;
    for (const StoryLine& line : lines_) {
      if (line.of == StoryLine::Of::action) continue;
      const std::string pool = replay_["pool"] || line.pool.empty() ? "" : line.pool_name + ": ";
      rows.push_back({when(line.time), line.type, pool + line.text, line.actor});
    }
    table({"Time (UTC)", "Event", "What happened", "By"}, rows, empty_window_text(replay_));
  }

  void write_findings() {
    heading("Findings");
    std::vector<Cells> rows;
    for (const Json finding : replay_["findings"].items()) {
      Cells evidence;
      for (const Json seq : finding["evidence"].items()) evidence.push_back(seq.dump());
      rows.push_back({when(finding["openedAt"].text()), ending(finding["closedAt"]), finding["severity"].string(),
                      title_of(finding, names_), finding["summary"].string(),
                      fmt::format("{}", fmt::join(evidence, ", "))});
    }
    table({"Opened", "Closed", "Severity", "Finding", "Summary", "Evidence (seq)"}, rows, "None.");
  }

  void write_actions() {
    heading("Actions");
    text_ += "What a correct controller would have done, and whether the record shows it done.\n\n";
    std::vector<Cells> rows;
    for (const Json action : replay_["actions"].items()) {
      const bool was_late = action["overdueAt"] && action["closedAt"];
      rows.push_back({when(action["openedAt"].text()), title_of(action, names_), action["message"].string(),
                      action["state"].string() + (was_late ? ", once overdue" : ""),
                      lasted(action["openedAt"], action["closedAt"]), name_of_actor(action["closedBy"])});
    }
    table({"Due", "Action", "Why", "Outcome", "Open for", "By"}, rows, "None was due.");
  }

  void write_gaps() {
    heading("Coverage gaps");
    std::vector<Cells> rows;
    for (const Json gap : replay_["gaps"].items()) {
      rows.push_back({gap["source"].string(), when(gap["from"].text()), ending(gap["to"]),
                      lasted(gap["from"], gap["to"]), gap["reason"].string()});
    }
    if (!rows.empty()) text_ += "Nothing was seen of a source in its gap, and the impact leaves that time out.\n\n";
    table({"Source", "From", "To", "For", "Reason"}, rows, "None was logged.");
  }

  // `2 NeverJoined, 1 ScaleStuck`.
  std::string tally(std::string_view list, const auto& counts) const {
    std::map<std::string_view, std::size_t> by_type;
    for (const Json each : replay_[list].items()) {
      if (counts(each)) ++by_type[each["type"].text()];
    }
    Cells parts;
    for (const auto& [type, count] : by_type) parts.push_back(fmt::format("{} {}", count, type));
    return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
  }

  static std::string date_and_time(std::string_view time) {
    return fmt::format("{} {}", time.substr(0, 10), time.substr(11, 8));
  }
  [[nodiscard]] std::string when(std::string_view time) const {
    return is_one_day_ ? std::string{time.substr(11, 8)} : date_and_time(time);
  }
  [[nodiscard]] std::string ending(Json time) const { return time ? when(time.text()) : "ongoing"; }
  [[nodiscard]] std::string lasted(Json from, Json to) const {
    return to ? time_between(from, to) : time_between(from, replay_["end"]) + " so far";
  }

  void heading(std::string_view title) { text_ += fmt::format("\n## {}\n\n", title); }
  void item(std::string_view text) { text_ += fmt::format("- {}\n", plain(text)); }

  void table(const Cells& titles, const std::vector<Cells>& rows, std::string_view if_empty) {
    if (rows.empty()) return void(text_ += fmt::format("{}\n", if_empty));
    const auto write_row = [&](Cells cells) {
      std::ranges::transform(cells, cells.begin(), plain);
      text_ += fmt::format("| {} |\n", fmt::join(cells, " | "));
    };
    write_row(titles);
    write_row(Cells(titles.size(), "---"));
    std::ranges::for_each(rows, write_row);
  }

  Json replay_;
  PoolNames names_;
  std::vector<StoryLine> lines_;
  bool is_one_day_ = false;
  std::string text_;
};

}  // namespace

std::string post_mortem(Json replay) { return PostMortem{replay}.write(); }

}  // namespace poolbook
