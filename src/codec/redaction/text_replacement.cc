#include "codec/redaction/text_replacement.h"

#include <algorithm>
#include <cstring>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "model/base64.h"
#include "model/errors.h"

namespace poolbook {
namespace {

constexpr std::size_t shortest_distinctive_bytes = 12;
constexpr std::size_t max_layers_of_quotes = 8;
constexpr std::size_t base64_group_bytes = 3;

bool has_part(std::string_view text, std::string_view part) {
  return ::memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

// Returns the offset just after the end of the string that opens at `open`, or npos.
std::size_t end_of_string(std::string_view text, std::size_t open) {
  std::size_t at = open + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at < text.size() ? at + 1 : std::string_view::npos;
}

std::optional<std::string> unquoted(std::string_view quoted) try {
  if (quoted.find('\\') == std::string_view::npos) return std::string{quoted.substr(1, quoted.size() - 2)};
  return JsonDocument{quoted}.root().string();
} catch (const InputError&) {
  return std::nullopt;  // These were quotation marks in prose, not a JSON string.
}

// A text without its line ends and the indentation after them.
struct Unwrapped {
  explicit Unwrapped(std::string_view text) {
    bool is_at_line_start = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char c = text[at];
      is_at_line_start = c == '\n' || c == '\r' || (is_at_line_start && (c == ' ' || c == '\t'));
      if (is_at_line_start) continue;
      characters += c;
      positions.push_back(at);
    }
  }

  std::string characters;
  std::vector<std::size_t> positions;  // The offset of each character in the original text.
};

std::optional<std::string> with_part_replaced(std::string_view text, std::string_view part,
                                              std::string_view placeholder) {
  if (text.find('\n') == std::string_view::npos && !has_part(text, part)) return std::nullopt;
  const Unwrapped whole{text};
  const std::string wanted = Unwrapped{part}.characters;
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = whole.characters.find(wanted); at != std::string::npos && !wanted.empty();
       at = whole.characters.find(wanted, at + wanted.size())) {
    result.append(text.substr(copied, whole.positions[at] - copied)).append(placeholder);
    copied = whole.positions[at + wanted.size() - 1] + 1;
  }
  if (copied == 0) return std::nullopt;
  return result.append(text.substr(copied));
}

}  // namespace

void TextReplacement::add_text(const std::string& text, const std::string& placeholder) {
  const std::string quoted = to_json(text);  // As it stands in JSON that was cut short.
  for (const std::string& spelling : {text, quoted.substr(1, quoted.size() - 2)})
    anywhere_.emplace(spelling, placeholder);
  // Base64 spells a text in one of three ways, by where it starts. Up to two bytes at either end depend on what is
  // around.
  for (std::size_t skipped = 0; skipped < base64_group_bytes && skipped < text.size(); ++skipped) {
    const std::size_t bytes = (text.size() - skipped) / base64_group_bytes * base64_group_bytes;
    if (bytes >= 2 * base64_group_bytes) anywhere_.emplace(to_base64(text.substr(skipped, bytes)), placeholder);
  }
}

void TextReplacement::add_value(const std::string& value, const std::string& placeholder) {
  if (!value.empty()) (value.size() < shortest_distinctive_bytes ? whole_ : anywhere_).emplace(value, placeholder);
}

void TextReplacement::add_label(const std::string& key, const std::string& value, const std::string& placeholder) {
  labels_.emplace(std::pair{key, value}, placeholder);
}

std::optional<std::string> TextReplacement::of_label(const std::string& key, const std::string& value) const {
  const auto found = labels_.find({key, value});
  return found != labels_.end() ? std::optional{found->second} : std::nullopt;
}

void TextReplacement::add(const TextReplacement& more) {
  labels_.insert(more.labels_.begin(), more.labels_.end());
  anywhere_.insert(more.anywhere_.begin(), more.anywhere_.end());
  whole_.insert(more.whole_.begin(), more.whole_.end());
}

// An escape could spell any of the texts, or end a line within one.
bool TextReplacement::may_be_in(std::string_view text) const {
  const auto is_there = [&](const auto& entry) { return has_part(text, entry.first); };
  return !(anywhere_.empty() && whole_.empty()) &&
         (has_part(text, "\\") || std::ranges::any_of(anywhere_, is_there) || std::ranges::any_of(whole_, is_there));
}

std::optional<std::string> TextReplacement::in_text(std::string_view text, std::size_t depth) const {
  if (const auto found = whole_.find(text); found != whole_.end()) return found->second;
  std::optional<std::string> result = depth < max_layers_of_quotes ? in_quoted_parts(text, depth + 1) : std::nullopt;
  for (const auto& [part, placeholder] : anywhere_) {
    if (std::optional<std::string> replaced = with_part_replaced(result ? *result : text, part, placeholder))
      result = std::move(replaced);
  }
  return result;
}

std::optional<std::string> TextReplacement::in_quoted_parts(std::string_view text, std::size_t depth) const {
  std::size_t open = text.find('"');
  if (open == std::string_view::npos || !may_be_in(text)) return std::nullopt;
  std::string result;
  std::size_t copied = 0;
  for (std::size_t end = 0; open != std::string_view::npos; open = text.find('"', end)) {
    end = end_of_string(text, open);
    if (end == std::string_view::npos) break;
    const std::string_view quoted = text.substr(open, end - open);
    const std::optional<std::string> plain = may_be_in(quoted) ? unquoted(quoted) : std::nullopt;
    const std::optional<std::string> replaced = plain ? in_text(*plain, depth) : std::nullopt;
    if (!replaced) continue;
    result.append(text.substr(copied, open - copied)).append(to_json(*replaced));
    copied = end;
  }
  if (copied == 0) return std::nullopt;
  return result.append(text.substr(copied));
}

}  // namespace poolbook
