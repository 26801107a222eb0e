#include <fmt/core.h>

#include "codec/records.h"
#include "http/replay_json.h"
#include "http/routes.h"

namespace poolbook {
namespace {

std::optional<std::string> text_in(Json body, std::string_view key) {
  if (body[key] && !body[key].is_string()) throw InputError(fmt::format("'{}' must be a string", key));
  return body[key] ? std::optional{body[key].string()} : std::nullopt;
}

ReplayRequest read_request(Json body, Timestamp now) {
  if (!body.is_object()) throw InputError("the body must be a JSON object");
  for (const auto& [key, value] : body.members()) {
    if (key != "pool" && key != "from" && key != "to" && key != "set") {
      throw InputError(fmt::format("unknown field '{}'; a replay takes pool, from, to and set", key));
    }
  }
  if (body["set"] && !body["set"].is_object()) throw InputError("'set' must be an object");
  ReplayRequest request{.pool = text_in(body, "pool").value_or(""),
                        .window = parse_window(text_in(body, "from"), text_in(body, "to"), now)};
  for (const auto& [key, value] : body["set"].members())
    request.settings.emplace(key, value.is_string() ? value.string() : value.dump());
  return request;
}

Response post_replay(const Call& call) {
  const std::string body = call.request.read_body();
  const JsonDocument document{body.empty() ? "{}" : body};
  ReplayRequest request = read_request(document.root(), call.now);
  if (!request.pool.empty()) check_namespace(call.caller, QualifiedName::parse(request.pool).ns);
  request.visible = call.visible;
  return {.body = replay_json(replay(call.reading, std::move(request))) + '\n'};
}

}  // namespace

std::string replay_json(const Replay& replay) {
  return json_object([&](JsonWriter& json) {
    const auto write_item = [&]<class T>(const T& item) {
      write_members(json, item);
      if constexpr (std::is_same_v<T, Action>) json.member("closedBy", replay.closer_of(item));
    };
    const auto write_each = [&](const auto& items) {
      for (const auto& item : items) json.object([&] { write_item(item); });
    };
    const auto write_moves = [&](const auto& moves) {
      for (const auto& move : moves) {
        json.object([&] {
          write_item(move.replayed);
          json.object("recorded", [&] { write_item(move.recorded); });
        });
      }
    };
    const auto write_both = [&](std::string_view name, const auto& write, const auto& actions, const auto& findings) {
      json.array(name, [&] {
        write(actions);
        write(findings);
      });
    };
    json.member("identical", replay.identical()).member("events", replay.events).member("rulesVersion", rules_version);
    json.member("recordedRulesVersions",
                std::vector(replay.recorded_rules_versions.begin(), replay.recorded_rules_versions.end()));
    json.array("timeline", [&] { write_each(replay.timeline); });
    json.array("actions", [&] { write_each(replay.actions); });
    json.array("findings", [&] { write_each(replay.findings); });
    write_both("added", write_each, replay.action_changes.added, replay.finding_changes.added);
    write_both("removed", write_each, replay.action_changes.removed, replay.finding_changes.removed);
    write_both("moved", write_moves, replay.action_changes.moved, replay.finding_changes.moved);
  });
}

Handlers replay_routes() { return {{"postReplay", post_replay}}; }

}  // namespace poolbook
