#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "codec/records.h"
#include "http/routes.h"
#include "http/window_json.h"
#include "projections/actions/catalog.h"
#include "projections/findings/catalog.h"
#include "query/attribution.h"
#include "query/cloud_history.h"
#include "query/event_account.h"
#include "store/index/event_index.h"
#include "store/index/history_index.h"

namespace poolbook {
namespace {

bool is_in_log(const Call& call, std::string_view kind) {
  const Head head = call.reading.head();
  if (version_until(call.reading, cluster_api_id(kind, call.name()), head.seq)) return true;
  return kind == "Cluster" && FleetAt{call.reading, {head.seq, head.clock}}.find_cluster(call.cluster());
}

HistoryTypes history_types(const Call& call) {
  if (!call.text("type")) return {};
  std::set<std::string> names;
  boost::split(names, *call.text("type"), boost::is_any_of(","));
  HistoryTypes types;
  for (const std::string& name : names) {
    check_one_of("type", name, history_type_names());
    types.insert(*history_type_named(name));
  }
  return types;
}

Response history_of(const Call& call, std::string_view kind, const Stream& stream) {
  // A cloud's events have no namespace, and one can speak of several tenants' instances.
  const auto read = call.visible.is_whole() ? read_joined_history : read_history;
  const Page<HistoryItem> page = read(call.reading, stream, call.window(), call.page(), history_types(call));
  if (page.items.empty() && !is_in_log(call, kind)) {
    throw NotFoundError(fmt::format("the log holds no {} {}", kind, call.name().text()));
  }
  const WindowCoverageReader reader{call.reading, call.window()};
  const WindowCoverage coverage =
      kind == "Cluster" ? reader.of_cluster(call.cluster()) : reader.of_object(cluster_api_id(kind, call.name()));
  Attribution attribution{call.reading};
  return window_list_reply(page, coverage, [&](JsonWriter& json, const HistoryItem& item) {
    write_members(json, AttributedItem{item, attribution.actor_of(item)});
  });
}

Response pool_history(const Call& call) { return history_of(call, machine_pool_kind, call.pool()); }
Response cluster_history(const Call& call) { return history_of(call, "Cluster", call.cluster()); }
Response health_check_history(const Call& call) { return history_of(call, "MachineHealthCheck", call.name()); }

// The actions or findings of a window, or of the moment `at`, that `pool`, `cluster` and `type` let through.
template <class T>
Page<T> derived_page(const Call& call, const std::vector<std::string_view>& types, const auto& wanted) {
  const std::optional<std::string> type = call.one_of("type", types);
  const auto pool = call.id<PoolId>("pool");
  const std::optional<Timestamp> at = call.time("at");
  if (at && (call.text("from") || call.text("to"))) throw InputError("give 'at' or a window, not both");
  if (at) call.reading.refuse_pruned(*at);
  return read_derived<T>(call.reading, at ? Window{*at, *at + Duration{1}} : call.window(), call.page(),
                         [&](const T& item) {
                           return (pool.empty() || item.pool == pool) && call.wants_cluster(item.owner.cluster_id()) &&
                                  (!type || item.type == *type) && (!at || item.closed_at != at) && wanted(item);
                         });
}

// What is open is a question about the present, unless it names a time.
WindowCoverage derived_coverage(const Call& call, bool wants_only_open) {
  if (const std::optional<Timestamp> at = call.time("at")) return chosen_coverage(call, {*at, *at});
  const bool is_of_present = wants_only_open && !call.text("from") && !call.text("to");
  return chosen_coverage(call, is_of_present ? present_window(call) : call.window());
}

void write_listed(JsonWriter& json, const Finding& finding, Attribution& attribution) {
  write_members(json, finding);
  // They are named only now, since their audit entries may have come after the finding.
  if (finding.type != replica_fight.type.name) return;
  static constexpr std::array<std::string_view, 1> replicas{"/spec/replicas"};
  json.array("writers", [&] {
    for (const Sequence seq : finding.evidence) json.value(attribution.actor_of(seq, replicas));
  });
}

void write_listed(JsonWriter& json, const Action& action, Attribution& attribution) {
  write_members(json, action);
  json.member("closedBy", attribution.closer_of(action));
}

Response list_findings(const Call& call) {
  std::vector<std::string_view> types;
  for (const FindingType* type : finding_types()) types.push_back(type->name);
  const std::optional<std::string> state = call.one_of("state", {"open", "closed"});
  const std::optional<std::string> severity = call.one_of("severity", {"info", "warning", "critical"});
  const Page<Finding> page = derived_page<Finding>(call, types, [&](const Finding& finding) {
    return (!state || finding.closed_at.has_value() == (*state == "closed")) &&
           (!severity || name_of(finding.severity) == *severity);
  });
  Attribution attribution{call.reading};
  return window_list_reply(page, derived_coverage(call, state == "open"),
                           [&](JsonWriter& json, const Finding& finding) { write_listed(json, finding, attribution); });
}

Response list_actions(const Call& call) {
  std::vector<std::string_view> types;
  for (const ActionType& type : action_types()) types.push_back(type.name);
  const std::optional<std::string> state = call.one_of("state", {"open", "overdue", "done", "lapsed"});
  const Page<Action> page = derived_page<Action>(
      call, types, [&](const Action& action) { return !state || name_of(action.state) == *state; });
  Attribution attribution{call.reading};
  return window_list_reply(page, derived_coverage(call, state == "open" || state == "overdue"),
                           [&](JsonWriter& json, const Action& action) { write_listed(json, action, attribution); });
}

// One that the caller may not see is not told apart from one that there is not.
template <class T>
T derived_in_path(const Call& call, std::string_view noun) {
  const std::string& id = call.path.at("id");
  std::vector<T> found = find_derived<T>(call.reading, id);
  std::erase_if(found, [&](const T& item) { return !call.visible.includes(item.owner.ns); });
  if (found.empty()) throw NotFoundError(fmt::format("the log holds no {} with the id '{}'", noun, id));
  return found.back();
}

Response get_finding(const Call& call) {
  const auto finding = derived_in_path<Finding>(call, "finding");
  Attribution attribution{call.reading};
  return json_reply([&](JsonWriter& json) {
    write_listed(json, finding, attribution);
    json.array("evidenceItems", [&] {
      for (const EvidenceItem& each : evidence_of(call.reading, finding, call.visible)) {
        json.object([&] {
          json.member("seq", each.seq).member("time", each.time).member("type", each.type);
          json.member("summary", each.summary).member("subject", each.subject).member("actor", each.actor);
        });
      }
    });
  });
}

Response get_action(const Call& call) {
  const auto action = derived_in_path<Action>(call, "action");
  Attribution attribution{call.reading};
  return json_reply([&](JsonWriter& json) { write_listed(json, action, attribution); });
}

void write_span(JsonWriter& json, const CoverageSpan& span) {
  json.member("from", span.coverage.since).member("to", span.until).member("covered", span.coverage.covered);
  json.member("via", name_of(span.coverage.via)).member_or_null("reason", span.coverage.reason);
}

Response list_coverage(const Call& call) {
  std::map<std::string, std::vector<CoverageSpan>> by_source;
  for (CoverageSpan& span : read_coverage_spans(call.reading, call.window())) {
    const std::string source = span.coverage.source.text();
    if (!call.visible.includes(span.coverage.source.cluster().ns)) continue;
    if (call.text("source").value_or(source) == source) by_source[source].push_back(std::move(span));
  }
  const WindowCoverage coverage =
      WindowCoverageReader{call.reading, call.window()}.of_fleet([&](const ClusterId& name) {
        return call.visible.includes(name.ns) && call.text("source").value_or(name.text()) == name.text();
      });
  return window_list_reply(
      page_of(std::move(by_source), call.page(1)), coverage,
      [](JsonWriter& json, const std::vector<CoverageSpan>& spans) {
        json.member("source", spans.back().coverage.source).member("covered", spans.back().coverage.covered);
        json.array("spans", [&] {
          for (const CoverageSpan& span : spans) json.object([&] { write_span(json, span); });
        });
      });
}

}  // namespace

Handlers history_routes() {
  return {{"getPoolHistory", pool_history},
          {"getHealthCheckHistory", health_check_history},
          {"getClusterHistory", cluster_history},
          {"listActions", list_actions},
          {"listFindings", list_findings},
          {"listCoverage", list_coverage},
          {"getFinding", get_finding},
          {"getAction", get_action}};
}

}  // namespace poolbook
