#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "ask/cells.h"
#include "ask/history.h"
#include "commands.h"

namespace poolbook {
namespace {

struct DiffFlags {
  std::string pool;
  std::optional<std::string> from;
  std::optional<std::string> to;
};

struct SizeStep {
  Timestamp time;
  bool fell_short = false;  // At some time since the step before.
  bool ends_whole = false;
};

std::vector<SizeStep> size_steps(const Asker& asker, const Focus& pool, Query window) {
  window.insert(window.end(), {{"buckets", "10000"}, {"laneLimit", "0"}});
  const JsonDocument timeline{asker.get(pool.path() + "/timeline", window)};
  std::vector<SizeStep> steps;
  for (const Json each : timeline.root()["counts"].items()) {
    const std::optional<std::int64_t> desired = each["desired"].integer();
    steps.push_back({each["time"].time().value_or(Timestamp{}), each["minReady"].integer() < desired,
                     desired && each["ready"].integer() >= desired});
  }
  return steps;
}

// Returns the moment just before the pool last fell below its desired size.
Timestamp last_healthy_moment(const Asker& asker, const Focus& pool, const std::optional<std::string>& to) {
  const std::vector<SizeStep> steps = size_steps(asker, pool, {{"to", to}});
  const auto shortfall = std::ranges::find_if(steps.rbegin(), steps.rend(), &SizeStep::fell_short);
  const auto whole =
      shortfall == steps.rend() ? shortfall : std::ranges::find_if(shortfall + 1, steps.rend(), &SizeStep::ends_whole);
  if (whole == steps.rend())
    throw std::runtime_error(
        fmt::format("pool {} has not fallen from its desired size in the log; give --from", pool.name.text()));
  // A long history comes summed up, so look closer between the two steps.
  Timestamp fall = std::prev(whole)->time;
  const std::vector<SizeStep> closer =
      size_steps(asker, pool, {{"from", format_time(whole->time)}, {"to", format_time(fall + Duration{1})}});
  for (const SizeStep& step : std::views::reverse(closer)) {
    if (step.fell_short) fall = step.time;
    if (step.ends_whole && step.time < fall) break;
  }
  return fall - Duration{1};
}

std::string ask_diff(const Asker& asker, const DiffFlags& flags) {
  const std::optional<std::string> to = pinned(flags.to, DateMeans::end_of_day);
  std::optional<std::string> from = pinned(flags.from);
  const Focus pool = asker.find({"pool", flags.pool});
  if (!from) from = format_time(last_healthy_moment(asker, pool, to));
  const Query window{{"from", from}, {"to", to}};
  const std::string diff = asker.get(pool.path() + "/diff", window);
  std::map<std::string, std::string> history = ask_history(asker, pool, window, {}, default_history_items);
  history.erase("covered");  // The diff has its own.
  history.erase("unrecordedSeconds");
  return with_members(diff, history);
}

std::string side_text(Json side) {
  if (!side["exists"].is_true()) return time_text(side["at"]) + ": it did not exist";
  return fmt::format("{}: {} Nodes, {} Ready", time_text(side["at"]), text_of(side["joined"]), text_of(side["ready"]));
}

std::vector<Row> node_change_rows(Json diff) {
  std::vector<Row> rows;
  const auto add = [&](Cell change, Json node) {
    rows.push_back(
        {std::move(change), node["name"].text(), node_status_cell(node), node["version"].text(), node["zone"].text()});
  };
  for (const Json node : diff["nodesRemoved"].items()) add({"removed", Tone::bad}, node);
  for (const Json node : diff["nodesAdded"].items()) add({"added", Tone::good}, node);
  for (const Json change : diff["nodesChanged"].items()) {
    add("changed", change["old"]);
    const Row before = rows.back();
    rows.pop_back();
    add("changed", change["new"]);
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (std::string& text = rows.back()[i].text; text != before[i].text)
        text = fmt::format("{} -> {}", before[i].text, text);
    }
  }
  return rows;
}

void show_diff(Json diff, bool is_from_healthy) {
  print_fields(
      {{"Pool", {diff["pool"].text(), Tone::strong}},
       {"From", side_text(diff["from"]) + (is_from_healthy ? ", just before it last fell below its desired size" : "")},
       {"To", side_text(diff["to"])}});
  std::vector<Row> fields;
  for (const Json field : diff["fields"].items())
    fields.push_back({field["kind"].text(), field["field"].text(), text_of(field["old"]), text_of(field["new"])});
  print_section("Fields", {"KIND", "FIELD", "OLD", "NEW"}, fields);
  print_section("Nodes", {"CHANGE", "NAME", "STATUS", "VERSION", "ZONE"}, node_change_rows(diff));
  print_section("What happened", history_header(), history_rows(diff["items"]));
  show_history_end(diff);
  notice_if_uncovered(diff["from"]);
  notice_if_uncovered(diff["to"]);
}

}  // namespace

void add_diff(Command program) {
  const auto flags = std::make_shared<DiffFlags>();
  Command command =
      program.add_command("diff", "Show what changed in a pool between two moments, in Kubernetes and the cloud");
  command.flag("pool", "POOL", flags->pool, "[NAMESPACE/]NAME").required();
  command.flag("--from", "TIME", flags->from, "By default just before it last fell below its desired size");
  command.flag("--to", "TIME", flags->to, "By default the log's clock");
  on_question(command, {[flags](const Asker& asker) { return ask_diff(asker, *flags); },
                        [flags](Json diff) { show_diff(diff, !flags->from); }});
}

}  // namespace poolbook
