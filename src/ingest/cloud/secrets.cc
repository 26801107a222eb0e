#include "ingest/cloud/secrets.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <span>
#include <string>

#include "model/base64.h"

namespace poolbook {
namespace {

using Signs = std::span<const std::string_view>;

// These are in the form of words_of, so each matches JSON and YAML. A typed client leaves out a Secret's kind.
constexpr auto sure_signs = std::to_array<std::string_view>(
    {" kind secret ", " kind secretlist ", " kind tokenre", " resource secrets ", " apiversion v1 data ",
     " type opaque ", " type kubernetes io ", " type cluster x k8s io secret ", " type bootstrap kubernetes io ",
     " type helm sh release ", " apiversion bootstrap cluster x k8s io ", " apigroup bootstrap cluster x k8s io ",
     " client key data ", " private key ", " sessiontoken ", " secretaccesskey "});
// kubectl prints a Secret's data before its kind.
constexpr auto faint_signs = std::to_array<std::string_view>(
    {"secret", "token", "passw", "userdata", "configspec", "commands ", " bootstrap cluster x k8s io ",
     " controlplane cluster x k8s io ", " apiversion v1 ", " stringdata "});

constexpr std::size_t max_base64_layers = 3;
constexpr std::size_t shortest_base64 = 16;
constexpr std::size_t base64_group = 4;

bool is_letter_or_digit(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

// Undoes JSON's escapes, however often the text was quoted, and drops the zero bytes of UTF-16.
std::string without_escapes(std::string_view text) {
  constexpr std::size_t hex_digits = 4;
  std::string plain;
  bool is_escaped = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (is_escaped && (c == 'n' || c == 'r' || c == 't')) c = '\n';
    if (is_escaped && c == 'u' && i + hex_digits < text.size()) {
      c = ' ';
      std::from_chars(&text[i + 1], &text[i + 1] + hex_digits, c, 16);
      i += hex_digits;
    }
    is_escaped = c == '\\';
    if (!is_escaped && c != '\0') plain += c;
  }
  return plain;
}

// Returns the words of `text` in lower case, with one space around each.
std::string words_of(std::string_view text) {
  std::string words = " ";
  for (const char c : text) {
    if (is_letter_or_digit(c)) {
      words += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    } else if (words.back() != ' ') {
      words += ' ';
    }
  }
  return words + ' ';
}

bool has_sign(std::string_view content, Signs signs, std::size_t layer);

// Other letters may come just before the base64, so each alignment is tried.
bool has_sign_in_base64(std::string_view run, Signs signs, std::size_t layer) {
  if (run.size() < shortest_base64) return false;
  if (run.starts_with("H4sI") || run.starts_with("KLUv/")) return true;  // gzip and zstd.
  for (std::size_t start = 0; start < base64_group; ++start) {
    std::string groups{run.substr(start)};
    groups.resize((groups.size() + base64_group - 1) / base64_group * base64_group, 'A');
    if (has_sign(from_base64(groups).value_or(""), signs, layer + 1)) return true;
  }
  return false;
}

bool has_sign(std::string_view content, Signs signs, std::size_t layer) {
  const std::string text = without_escapes(content);
  const std::string words = words_of(text);
  if (std::ranges::any_of(signs, [&](std::string_view sign) { return words.find(sign) != words.npos; })) return true;
  if (layer == max_base64_layers) return false;
  std::string run;
  for (const char c : text) {
    if (is_letter_or_digit(c) || c == '+' || c == '/') {
      run += c;
    } else if (c == '-' || c == '_') {
      run += c == '-' ? '+' : '/';
    } else if (c != '\n' && c != '\r') {
      if (has_sign_in_base64(run, signs, layer)) return true;
      run.clear();
    }
  }
  return has_sign_in_base64(run, signs, layer);
}

}  // namespace

bool shows_secret(std::string_view content) {
  return content.starts_with("\x1f\x8b\x08") || content.starts_with("\x28\xb5\x2f\xfd") ||
         has_sign(content, sure_signs, 0);
}

bool may_hold_secret(std::string_view content) { return has_sign(content, faint_signs, 0) || shows_secret(content); }

}  // namespace poolbook
