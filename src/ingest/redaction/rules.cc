#include "ingest/redaction/rules.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "model/errors.h"
#include "model/limits.h"

namespace poolbook {
namespace {

constexpr const char* redacted_json = R"("[redacted]")";

// Without these, an event could not be filed.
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

// The longest run of characters that neither a pattern, nor JSON, nor a JSON pointer spells differently.
std::string telltale_of(const std::string& pattern) {
  std::vector<std::string> runs;
  boost::split(runs, pattern, !(boost::is_alnum() || boost::is_any_of("._-")));
  return *std::ranges::max_element(runs, {}, &std::string::size);
}

// The keys on the way to where an operation of a JSON patch puts its value. Nothing for any other object.
std::optional<std::vector<std::string>> patched_keys(std::string_view object) {
  const JsonDocument operation{object};
  const std::string pointer = operation.root()["path"].string();
  if (!operation.root()["op"].is_string() || !pointer.starts_with('/')) return std::nullopt;
  std::vector<std::string> parts;
  std::vector<std::string> keys;
  for (std::string& key : boost::split(parts, pointer.substr(1), boost::is_any_of("/"))) {
    const bool is_index = key == "-" || key.find_first_not_of("0123456789") == std::string::npos;
    if (is_index && (keys.empty() || (keys.back() != "annotations" && keys.back() != "labels"))) continue;
    boost::replace_all(key, "~1", "/");
    boost::replace_all(key, "~0", "~");
    keys.push_back(std::move(key));
  }
  return keys;
}

}  // namespace

Redaction::Redaction(const std::vector<std::string>& fields, const std::vector<std::string>& annotations) {
  for (const std::string& field : fields) add(field, keys_of_field(field));
  for (const std::string& key : annotations) {
    if (key.empty() || key.find_first_of("[] ") != std::string::npos)
      throw InputError(fmt::format("'{}' is not the key of an annotation, such as example.com/*", key));
    add(key, {"annotations", key});
  }
}

void Redaction::add(const std::string& given, Path patterns) {
  std::string telltale = telltale_of(patterns.back());
  rules_.push_back({std::move(patterns), std::move(telltale)});
  for (const char* field : identifying_fields) {
    Path path;
    if (in_member(keys_of_field(field), "0", path, 0))
      throw InputError(fmt::format("'{}' would redact {}, which says what an event is about", given, field));
  }
}

bool Redaction::matches(const Path& path) const {
  const auto fits = [](const std::string& pattern, const std::string& key) {
    return fnmatch(pattern.c_str(), key.c_str(), 0) == 0;
  };
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return rule.patterns.size() <= path.size() &&
           std::equal(rule.patterns.rbegin(), rule.patterns.rend(), path.rbegin(), fits);
  });
}

// Spares most of an object from being taken apart. An escape could spell any key.
bool Redaction::may_hold_match(std::string_view json) const {
  const auto holds = [&](std::string_view text) { return json.find(text) != std::string_view::npos; };
  return std::ranges::any_of(rules_, holds, &Rule::telltale) || holds("\\u");
}

std::optional<std::string> Redaction::apply(std::string_view json) const {
  Path path;
  return in_value(json, path, 0);
}

std::optional<std::string> Redaction::in_value(std::string_view json, Path& path, std::size_t depth) const {
  if (!may_hold_match(json)) return std::nullopt;
  if (depth > 2 * max_nesting_depth) return redacted_json;  // Strings within strings have no limit of their own.
  if (json.starts_with('{')) return in_object(json, path, depth + 1);
  if (json.starts_with('[')) return in_array(json, path, depth + 1);
  return json.starts_with('"') ? in_string(json, path, depth + 1) : std::nullopt;
}

std::optional<std::string> Redaction::in_member(const Path& keys, std::string_view json, Path& path,
                                                std::size_t depth) const {
  const std::size_t size = path.size();
  const bool is_hidden = std::ranges::any_of(keys, [&](const std::string& key) {
    path.push_back(key);
    return matches(path);
  });
  // A null removes the field in a merge patch, and that should still show.
  const bool is_blank = json == "null" || json == redacted_json;
  std::optional<std::string> changed;
  if (!is_blank) changed = is_hidden ? redacted_json : in_value(json, path, depth);
  path.resize(size);
  return changed;
}

std::optional<std::string> Redaction::in_object(std::string_view json, Path& path, std::size_t depth) const {
  const auto members = raw_members(json);
  const bool has_op = std::ranges::any_of(members, [](const auto& member) { return member.first == "op"; });
  const std::optional<Path> patched = has_op ? patched_keys(json) : std::nullopt;
  bool is_changed = false;
  std::string result = json_object([&](JsonWriter& out) {
    for (const auto& [key, value] : members) {
      const std::optional<std::string> changed =
          in_member(patched && key == "value" ? *patched : Path{key}, value, path, depth);
      out.member(key, RawJson{changed ? *changed : value});
      is_changed = is_changed || changed;
    }
  });
  return is_changed ? std::optional{std::move(result)} : std::nullopt;
}

std::optional<std::string> Redaction::in_array(std::string_view json, Path& path, std::size_t depth) const {
  bool is_changed = false;
  JsonWriter out;
  out.array([&] {
    for (const std::string_view item : raw_items(json)) {
      const std::optional<std::string> changed = in_value(item, path, depth);
      out.value(RawJson{changed ? *changed : item});
      is_changed = is_changed || changed;
    }
  });
  return is_changed ? std::optional{out.take()} : std::nullopt;
}

std::optional<std::string> Redaction::in_string(std::string_view json, Path& path, std::size_t depth) const {
  const std::string text = JsonDocument{json}.root().string();
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string::npos || (text[start] != '{' && text[start] != '[')) return std::nullopt;
  try {
    const JsonDocument checked{text};
  } catch (const InputError&) {
    // A copy that is cut short cannot be taken apart.
    return text.compare(start, 2, "{\"") == 0 ? std::optional<std::string>{redacted_json} : std::nullopt;
  }
  const std::optional<std::string> changed = in_value(minified(text), path, depth);
  return changed ? std::optional{to_json(*changed)} : std::nullopt;
}

}  // namespace poolbook
