#include "codec/redaction/text_replacement.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstring>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "model/base64.h"
#include "model/errors.h"

namespace poolbook {
namespace {

constexpr std::size_t shortest_telling_bytes = 12;
constexpr std::size_t max_layers_of_quotes = 8;
constexpr std::size_t base64_group_bytes = 3;

bool has_part(std::string_view text, std::string_view part) {
  return ::memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

// Just after the quotation mark that closes the string which opens at `open`, or npos.
std::size_t end_of_string(std::string_view text, std::size_t open) {
  std::size_t at = open + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at < text.size() ? at + 1 : std::string_view::npos;
}

std::optional<std::string> unquoted(std::string_view quoted) try {
  if (quoted.find('\\') == std::string_view::npos) return std::string{quoted.substr(1, quoted.size() - 2)};
  return JsonDocument{quoted}.root().string();
} catch (const InputError&) {
  return std::nullopt;  // Quotation marks in prose.
}

}  // namespace

void TextReplacement::add_text(const std::string& text, const std::string& placeholder) {
  const std::string quoted = to_json(text);  // As it stands in JSON that was cut short.
  for (const std::string& spelling :
       {text, boost::replace_all_copy(text, "\n", "\r\n"), quoted.substr(1, quoted.size() - 2)})
    anywhere_.emplace(spelling, placeholder);
  // Base64 spells a text in one of three ways, by where it starts. Up to two bytes at either end depend on what is
  // around.
  for (std::size_t skipped = 0; skipped < base64_group_bytes && skipped < text.size(); ++skipped) {
    const std::size_t bytes = (text.size() - skipped) / base64_group_bytes * base64_group_bytes;
    if (bytes >= 2 * base64_group_bytes) anywhere_.emplace(to_base64(text.substr(skipped, bytes)), placeholder);
  }
}

void TextReplacement::add_value(const std::string& value, const std::string& placeholder) {
  if (!value.empty()) (value.size() < shortest_telling_bytes ? whole_ : anywhere_).emplace(value, placeholder);
}

void TextReplacement::add(const TextReplacement& more) {
  anywhere_.insert(more.anywhere_.begin(), more.anywhere_.end());
  whole_.insert(more.whole_.begin(), more.whole_.end());
}

// An escape could spell any of the texts.
bool TextReplacement::may_be_in(std::string_view text) const {
  const auto is_there = [&](const auto& entry) { return has_part(text, entry.first); };
  return size() != 0 &&
         (has_part(text, "\\") || std::ranges::any_of(anywhere_, is_there) || std::ranges::any_of(whole_, is_there));
}

std::optional<std::string> TextReplacement::in_text(std::string_view text, std::size_t depth) const {
  if (const auto found = whole_.find(text); found != whole_.end()) return found->second;
  std::optional<std::string> result = depth < max_layers_of_quotes ? in_quoted_parts(text, depth + 1) : std::nullopt;
  for (const auto& [part, placeholder] : anywhere_) {
    if (!has_part(result ? *result : text, part)) continue;
    if (!result) result = text;
    boost::replace_all(*result, part, placeholder);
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
