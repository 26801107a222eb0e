#include <deque>

#include "codec/json.h"
#include "http/embedded.h"
#include "http/routes.h"
#include "ingest/files/document.h"

namespace poolbook {
namespace {

// One object with the members of all, in the order in which they first appear.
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

std::string merged_description() {
  std::deque<JsonDocument> documents;
  std::vector<Json> roots;
  for (const auto& [name, yaml] : embedded::openapi_files()) {
    roots.push_back(documents.emplace_back(read_documents(memory_bytes(yaml))->next()->json()).root());
  }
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
