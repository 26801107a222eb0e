#include "codec/redaction/kept_rules.h"

#include "codec/inputs.h"

namespace poolbook {

RedactionRules kept_rules(std::string_view cursor) {
  return cursor.empty() ? RedactionRules{} : read_redaction_rules(JsonDocument{cursor}.root());
}

std::vector<Item> items_keeping(const RedactionRules& rules) {
  const std::string json = to_json(rules);
  return {*make_input({.type = EventType::settings_redaction, .source = "poolbook"}, json, Arrival::watched),
          Cursor{std::string{redaction_cursor}, json}};
}

}  // namespace poolbook
