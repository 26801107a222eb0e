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
  return {.body = replay_json(replay(call.reading, read_request(document.root(), call.now))) + '\n'};
}

}  // namespace

std::string replay_json(const Replay& replay) {
  return json_object([&](JsonWriter& json) {
    const auto write_action = [&](const Action& action) {
      write_members(json, action);
      json.member("closedBy", replay.closer_of(action));
    };
    const auto write_actions = [&](std::string_view name, const std::vector<Action>& actions) {
      json.array(name, [&] {
        for (const Action& action : actions) json.object([&] { write_action(action); });
      });
    };
    json.member("identical", replay.identical()).member("events", replay.events).member("rulesVersion", rules_version);
    json.member("recordedRulesVersions",
                std::vector(replay.recorded_rules_versions.begin(), replay.recorded_rules_versions.end()));
    json.array("timeline", [&] {
      for (const AttributedItem& item : replay.timeline) json.object([&] { write_members(json, item); });
    });
    write_actions("actions", replay.actions);
    write_actions("added", replay.action_changes.added);
    write_actions("removed", replay.action_changes.removed);
    json.array("moved", [&] {
      for (const auto& move : replay.action_changes.moved) {
        json.object([&] {
          write_action(move.replayed);
          json.object("recorded", [&] { write_action(move.recorded); });
        });
      }
    });
  });
}

Handlers replay_routes() { return {{"postReplay", post_replay}}; }

}  // namespace poolbook
