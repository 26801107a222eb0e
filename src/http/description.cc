// Builds /openapi.json from the files in openapi/, and from what the code already lists.

#include <deque>

#include "codec/json.h"
#include "http/embedded.h"
#include "http/routes.h"
#include "ingest/files/document.h"
#include "query/derived.h"
#include "query/search.h"

namespace poolbook {
namespace {

// Writes one object with the members of all, in the order in which they first appear.
void write_merged(JsonWriter& json, const std::vector<Json>& objects) {
  if (objects.size() == 1) return (void)json.value(RawJson{objects.front().dump()});
  std::vector<std::string_view> keys;
  std::map<std::string_view, std::vector<Json>> values;
  for (const Json object : objects) {
    if (!object.is_object()) throw std::logic_error("two files of the API's description set one value");
    for (const auto& [key, value] : object.members()) {
      if (!values.contains(key)) keys.push_back(key);
      values[key].push_back(value);
    }
  }
  json.object([&] {
    for (const std::string_view key : keys) write_merged(json.key(key), values[key]);
  });
}

// An operation that names no `default` response answers a refusal with a Problem.
void write_default_responses(JsonWriter& json, Json operations) {
  for (const auto& [method, operation] : operations.members()) {
    if (operation["responses"]["default"]) continue;
    json.member(method, RawJson{R"({"responses":{"default":{"$ref":"#/components/responses/Problem"}}})"});
  }
}

// These schemas come from the code, so that a new type needs no edit in openapi/.
void write_enums(JsonWriter& json) {
  const auto write_enum = [&](std::string_view schema, const std::vector<std::string_view>& names) {
    json.object(schema, [&] { json.member("enum", names); });
  };
  std::vector<std::string_view> event_types;
  for (const EventType type : all_event_types()) event_types.push_back(name_of(type));
  write_enum("EventType", event_types);
  write_enum("ActionType", action_type_names());
  write_enum("FindingType", finding_type_names());
  write_enum("HistoryType", history_type_names());
}

std::string generated_part(const std::vector<Json>& files) {
  return json_object([&](JsonWriter& json) {
    json.object("components", [&] { json.object("schemas", [&] { write_enums(json); }); });
    json.object("paths", [&] {
      for (const Json file : files) {
        for (const auto& path : file["paths"].members())
          json.object(path.first, [&] { write_default_responses(json, path.second); });
      }
    });
  });
}

std::string merged_description() {
  std::deque<JsonDocument> documents;
  std::vector<Json> roots;
  for (const auto& [name, yaml] : embedded::openapi_files()) {
    roots.push_back(documents.emplace_back(read_documents(memory_bytes(yaml))->next()->json()).root());
  }
  roots.push_back(documents.emplace_back(generated_part(roots)).root());
  JsonWriter json;
  write_merged(json, roots);
  return json.take();
}

}  // namespace

const std::string& openapi_json() {
  static const std::string json = merged_description();
  return json;
}

}  // namespace poolbook
