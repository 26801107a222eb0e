#include "codec/redaction/rules.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "codec/field_changes.h"
#include "codec/inputs.h"
#include "codec/json.h"
#include "model/errors.h"

namespace poolbook {
namespace {

// These fields say what an event is about, so no rule may redact them.
constexpr std::array identifying_fields{"apiVersion",
                                        "kind",
                                        "metadata.name",
                                        "metadata.namespace",
                                        "metadata.uid",
                                        "verb",
                                        "objectRef.apiGroup",
                                        "metadata.resourceVersion",
                                        "objectRef.resource",
                                        "objectRef.name",
                                        "objectRef.namespace",
                                        "objectRef.subresource",
                                        "stage",
                                        "AutoScalingGroupName",
                                        "protoPayload.methodName",
                                        "protoPayload.resourceName"};

std::vector<std::string> keys_of_field(std::string_view field) {
  std::vector<std::string> keys;
  for (std::string_view rest = field; keys.empty() || !rest.empty();) {
    const bool is_bracketed = rest.starts_with('[');
    const bool has_lead = is_bracketed || (!keys.empty() && rest.starts_with('.'));
    if (has_lead) rest.remove_prefix(1);
    const std::string_view key = rest.substr(0, rest.find_first_of(is_bracketed ? "[]" : ".[]"));
    rest.remove_prefix(key.size());
    // An index, as JSONPath has it, would look like a rule and match nothing.
    const bool is_index = is_bracketed && (key == "*" || key.find_first_not_of("0123456789") == std::string_view::npos);
    if (key.empty() || is_index || (!keys.empty() && !has_lead) || (is_bracketed && !rest.starts_with(']')) ||
        key.find_first_of("\"'$ ") != std::string_view::npos) {
      throw InputError(fmt::format(
          "'{}' is not a path such as spec.files.content or labels[example.com/owner]; an array takes no index",
          field));
    }
    if (is_bracketed) rest.remove_prefix(1);
    keys.emplace_back(key);
  }
  return keys;
}

bool key_fits(const std::string& pattern, std::string_view key) {
  return fnmatch(pattern.c_str(), std::string{key}.c_str(), 0) == 0;
}

}  // namespace

std::string text_of(KeyPath path) { return std::accumulate(path.begin(), path.end(), std::string{}, path_of_member); }

void RedactionRules::add(const RedactionRules& more) {
  fields.insert(more.fields.begin(), more.fields.end());
  annotations.insert(more.annotations.begin(), more.annotations.end());
}

void write_json(JsonWriter& json, const RedactionRules& rules) {
  json.object([&] { json.member("fields", rules.fields).member("annotations", rules.annotations); });
}

RedactionRules kept_rules(std::string_view cursor) {
  using Rules = std::set<std::string>;
  if (cursor.empty()) return {};
  const JsonDocument document{cursor};
  const Json json = document.root();
  return {.fields = json["fields"].strings<Rules>(), .annotations = json["annotations"].strings<Rules>()};
}

std::vector<Item> items_keeping(const RedactionRules& rules) {
  const std::string json = to_json(rules);
  return {own_input(EventType::settings_redaction, json), Cursor{std::string{redaction_cursor}, json}};
}

PathPatterns::PathPatterns(const RedactionRules& rules) {
  for (const std::string& field : rules.fields) add(field, keys_of_field(field));
  for (const std::string& key : rules.annotations) {
    if (key.empty() || key.find_first_of("[] ") != std::string::npos)
      throw InputError(fmt::format("'{}' is not the key of an annotation, such as example.com/*", key));
    add(key, {"annotations", key});
  }
}

void PathPatterns::add(const std::string& given, std::vector<std::string> pattern) {
  patterns_.push_back(std::move(pattern));
  for (const char* field : identifying_fields) {
    const std::vector<std::string> keys = keys_of_field(field);
    for (std::vector<std::string_view> path{keys.begin(), keys.end()}; !path.empty(); path.pop_back()) {
      if (match(path))
        throw InputError(fmt::format("'{}' would redact {}, which says what an event is about", given, field));
    }
  }
}

bool PathPatterns::match(KeyPath path) const {
  return std::ranges::any_of(patterns_, [&](const std::vector<std::string>& pattern) {
    return pattern.size() <= path.size() && std::equal(pattern.rbegin(), pattern.rend(), path.rbegin(), key_fits);
  });
}

bool PathPatterns::may_end_with(std::string_view key) const {
  return std::ranges::any_of(patterns_, [&](const auto& pattern) { return key_fits(pattern.back(), key); });
}

}  // namespace poolbook
