#include "codec/redaction/secret_texts.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "codec/redaction/secret_keys.h"
#include "model/placeholder.h"

namespace poolbook {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view blanks = " \t\r\n";
constexpr std::size_t longest_name = 256;

bool is_of_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' || c == '.'; }
bool is_quote(char c) { return c == '"' || c == '\''; }

std::string_view name_at_end_of(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && text.size() - start < longest_name && is_of_name(text[start - 1])) --start;
  return text.substr(start);
}

// What is within the quotes that `text` starts with, or else all before the first of `ends`.
std::string_view value_at_start_of(std::string_view text, std::string_view ends) {
  if (text.empty() || !is_quote(text.front())) return text.substr(0, text.find_first_of(ends));
  std::size_t end = 1;
  while (end < text.size() && text[end] != text.front()) end += text[end] == '\\' ? 2 : 1;
  return text.substr(1, end - 1);
}

// `before` ends with a scheme, and `after` follows the slashes.
std::string_view secret_of_url(std::string_view before, std::string_view after) {
  const std::string_view authority = after.substr(0, after.find_first_of("/ \t\r\n\""));
  const std::size_t at_sign = authority.rfind('@');
  if (at_sign == nowhere) return {};
  const std::string_view user = authority.substr(0, at_sign);
  if (is_placeholder(user)) return {};
  if (const std::size_t colon = user.find(':'); colon != nowhere) return user.substr(colon + 1);
  return before.ends_with("http") || before.ends_with("https") ? user : std::string_view{};  // Then it is a token.
}

// A colon also stands in prose, as in `cannot refresh token: timed out`. So it counts only as JSON and Go write it,
// or at the start of one line of several, as in YAML.
std::string_view secret_after_colon(std::string_view before, std::string_view after, bool has_lines) {
  const bool is_name_quoted = !before.empty() && is_quote(before.back());
  const bool is_as_in_go = after.starts_with('"');
  const std::string_view name = name_at_end_of(before.substr(0, before.size() - (is_name_quoted ? 1 : 0)));
  if (!(is_name_quoted || is_as_in_go || has_lines) || !names_secret(name)) return {};
  after.remove_prefix(std::min(after.find_first_not_of(" \t"), after.size()));
  if (is_name_quoted ? !after.empty() && is_quote(after.front()) : is_as_in_go) return value_at_start_of(after, "");
  const std::size_t previous = before.substr(0, before.size() - name.size()).find_last_not_of(" \t-");
  if (!has_lines || (previous != nowhere && before[previous] != '\n')) return {};
  return after.starts_with('|') || after.starts_with('>') ? after : value_at_start_of(after, "\r\n");
}

// The API server and webhooks quote the value that they refuse, which can be a whole object.
std::string_view refused_value_in(std::string_view text) {
  constexpr std::string_view lead = "Invalid value: ";
  for (std::size_t at = text.find(lead); at != nowhere; at = text.find(lead, at + 1)) {
    const std::string_view rest = text.substr(at + lead.size());
    const std::string_view value = value_at_start_of(rest, ":");
    const std::string_view before = text.substr(0, at - std::min<std::size_t>(at, 2));
    if (value.find_first_of("{\\") != nowhere || leads_to_secret(before.substr(before.rfind(' ') + 1))) return rest;
  }
  return {};
}

// The secret that the character at `at` introduces, if any.
std::string_view secret_introduced_at(std::string_view text, std::size_t at, bool has_lines) {
  const std::string_view before = text.substr(0, at);
  const std::string_view after = text.substr(at + 1);
  if (text[at] == ':')
    return after.starts_with("//") ? secret_of_url(before, after.substr(2))
                                   : secret_after_colon(before, after, has_lines);
  const std::string_view name = name_at_end_of(before);
  if (text[at] == ' ') return is_secret_flag(name) && !after.starts_with('-') ? value_at_start_of(after, blanks) : "";
  return names_secret(name) ? value_at_start_of(after, blanks) : "";
}

}  // namespace

std::vector<std::string_view> secrets_in_text(std::string_view text) {
  if (text.find("PRIVATE KEY") != nowhere && text.find("-----BEGIN") != nowhere) return {text};
  const std::string_view refused = refused_value_in(text);
  text.remove_suffix(refused.size());
  const bool has_lines = text.find('\n') != nowhere;
  std::vector<std::string_view> secrets;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != ':' && text[at] != '=' && text[at] != ' ') continue;
    const std::string_view secret = secret_introduced_at(text, at, has_lines);
    if (is_switch(secret)) continue;
    if (!is_placeholder(secret)) secrets.push_back(secret);
    at = static_cast<std::size_t>(secret.data() - text.data()) + secret.size() - 1;
  }
  if (!refused.empty() && !is_placeholder(refused)) secrets.push_back(refused);
  return secrets;
}

bool leads_to_secret(std::string_view text) {
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(".[]: ", start), text.size());
    const std::array path{text.substr(start, end - start)};
    if (secrecy_at(path, Secrecy::none) != Secrecy::none) return true;
    start = end + 1;
  }
  return false;
}

bool is_secret_flag(std::string_view argument) {
  return argument.starts_with("--") && std::ranges::all_of(argument, is_of_name) && names_secret(argument);
}

bool is_switch(std::string_view value) {
  return value.empty() || value == "true" || value == "false" || value == "True" || value == "False";
}

}  // namespace poolbook
