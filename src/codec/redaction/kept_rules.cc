#include "codec/redaction/kept_rules.h"

#include "codec/inputs.h"

namespace poolbook {

RedactionRules kept_rules(std::string_view cursor) {
  return cursor.empty() ? RedactionRules{} : read_redaction_rules(JsonDocument{cursor}.root());
}

std::vector<Item> items_keeping(const RedactionRules& rules) {
  const std::string json = to_json(rules);
  return {own_input(EventType::settings_redaction, json), Cursor{std::string{redaction_cursor}, json}};
}

}  // namespace poolbook
