#include "codec/yaml.h"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <map>

#include "model/limits.h"

namespace poolbook {
namespace {

using BooleanWords = std::array<std::string_view, 11>;
constexpr BooleanWords true_words{"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"};
constexpr BooleanWords false_words{"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"};

template <class Number>
std::optional<Number> whole_text_as(std::string_view text, auto... format) {
  Number number{};
  const char* const begin = text.data();
  const auto [end, fault] = std::from_chars(begin, begin + text.size(), number, format...);
  return fault == std::errc{} && end == begin + text.size() ? std::optional{number} : std::nullopt;
}

std::optional<std::uint64_t> read_integer(std::string_view text) {
  if (text.size() < 2 || text.front() != '0') return whole_text_as<std::uint64_t>(text);
  switch (text[1]) {
    case 'x':
    case 'X': return whole_text_as<std::uint64_t>(text.substr(2), 16);
    case 'o':
    case 'O': return whole_text_as<std::uint64_t>(text.substr(2), 8);
    case 'b':
    case 'B': return whole_text_as<std::uint64_t>(text.substr(2), 2);
    default: return whole_text_as<std::uint64_t>(text, 8);
  }
}

// libyaml's own loader has no limit on nesting, which a tenant's kubeconfig needs.
class TreeReader {
 public:
  explicit TreeReader(std::string_view text) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.empty() ? "" : text.data()),
                                 text.size());
  }
  ~TreeReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  TreeReader(const TreeReader&) = delete;
  TreeReader& operator=(const TreeReader&) = delete;

  YamlDocument read_document() {
    next();  // The start of the stream.
    if (next() != YAML_DOCUMENT_START_EVENT) return {};
    next();
    YamlNode root = *read_node(0);
    next();  // The end of the document.
    return {std::move(root), !try_next() || event_.type != YAML_STREAM_END_EVENT};
  }

 private:
  bool try_next() {
    yaml_event_delete(&event_);
    return yaml_parser_parse(&parser_, &event_) != 0;
  }

  yaml_event_type_t next() {
    if (!try_next()) throw YamlError(parser_.problem_mark.line + 1, parser_.problem ? parser_.problem : "no memory");
    return event_.type;
  }

  std::shared_ptr<const YamlNode> read_node(std::size_t depth) {
    const auto name_of = [](const yaml_char_t* name) {
      return std::string{name ? reinterpret_cast<const char*>(name) : ""};
    };
    YamlNode node{.line = event_.start_mark.line + 1};
    if (depth > max_nesting_depth) throw YamlError(node.line, "it is nested too deeply");
    std::string anchor;
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto found = anchored_.find(name_of(event_.data.alias.anchor));
      if (found == anchored_.end()) throw YamlError(node.line, "no anchor ends before this alias");
      return found->second;
    }
    if (event_.type == YAML_SCALAR_EVENT) {
      const auto& scalar = event_.data.scalar;
      anchor = name_of(scalar.anchor);
      node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
      const bool is_null = scalar.plain_implicit != 0 && typed_yaml_scalar(node.text) == "null";
      node.kind = is_null ? YamlNode::Kind::null : YamlNode::Kind::scalar;
    } else {
      const bool is_mapping = event_.type == YAML_MAPPING_START_EVENT;
      anchor = name_of(is_mapping ? event_.data.mapping_start.anchor : event_.data.sequence_start.anchor);
      node.kind = is_mapping ? YamlNode::Kind::mapping : YamlNode::Kind::sequence;
      while (next() != (is_mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
        node.children.push_back(read_node(depth + 1));
    }
    return anchored_[anchor] = std::make_shared<const YamlNode>(std::move(node));
  }

  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, std::shared_ptr<const YamlNode>> anchored_;
};

}  // namespace

const YamlNode& YamlNode::operator[](std::string_view key) const {
  static const YamlNode absent;
  for (std::size_t at = 0; kind == Kind::mapping && at < children.size(); at += 2) {
    if (children[at]->text == key) return *children[at + 1];
  }
  return absent;
}

YamlDocument parse_yaml(std::string_view text) { return TreeReader{text}.read_document(); }

std::optional<std::string> typed_yaml_scalar(std::string_view text) {
  if (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL") return "null";
  if (std::ranges::find(true_words, text) != true_words.end()) return "true";
  if (std::ranges::find(false_words, text) != false_words.end()) return "false";

  const std::string_view sign = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.find_first_of("0123456789.") != 0) return std::nullopt;
  std::string digits{text};
  std::erase(digits, '_');
  if (const auto integer = read_integer(digits)) {
    return *integer == 0 ? "0" : fmt::format("{}{}", sign, *integer);
  }
  if (const auto real = whole_text_as<double>(digits)) return fmt::format("{}{}", sign, *real);
  return std::nullopt;
}

}  // namespace poolbook
