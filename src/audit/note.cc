#include "audit/note.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <charconv>

#include "model/base64.h"
#include "model/errors.h"

namespace poolbook {
namespace {

constexpr std::string_view signature_start = "— ";
constexpr std::size_t max_signatures = 100;

bool is_note_text(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const char* next = text.begin(); next != text.end();) {
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    if (!utf::is_valid_codepoint(code) || (code < ' ' && code != '\n')) return false;
  }
  return true;
}

void check_note_text(std::string_view text) {
  if (!is_note_text(text) || !text.ends_with('\n'))
    throw InputError("a signed note is whole lines of UTF-8 without control characters");
}

// Without its newline.
std::string_view take_note_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

Note::Signature parse_signature(std::string_view line) {
  const std::size_t space = line.rfind(' ');
  if (line.starts_with(signature_start) && space > signature_start.size()) {
    const std::string_view name = line.substr(signature_start.size(), space - signature_start.size());
    const std::string bytes = from_exact_base64(line.substr(space + 1)).value_or("");
    if (is_key_name(name) && bytes.size() > key_id_bytes)
      return {std::string{name}, bytes.substr(0, key_id_bytes), bytes.substr(key_id_bytes)};
  }
  throw InputError("a line after the note's last blank one is not a signature, '— <name> <base64>'");
}

}  // namespace

std::string Note::Signature::label() const { return name + '+' + to_hex(key_id); }

Note Note::parse(std::string_view note) {
  const std::size_t blank = note.rfind("\n\n");
  if (blank == note.npos || blank + 2 == note.size())
    throw InputError("it is not a signed note, which is text, a blank line, and signatures");
  check_note_text(note);
  Note parsed{.text = std::string{note.substr(0, blank + 1)}};
  for (note.remove_prefix(blank + 2); !note.empty();) {
    if (parsed.signatures.size() == max_signatures)
      throw LimitError(fmt::format("the note has more than {} signatures", max_signatures));
    parsed.signatures.push_back(parse_signature(take_note_line(note)));
  }
  return parsed;
}

Note Note::sign(std::string text, const SigningKey& key) {
  check_note_text(text);
  Signature signature{key.verifier().name(), key.verifier().id(), key.sign(text)};
  return {std::move(text), {std::move(signature)}};
}

std::string Note::string() const {
  std::string note = text + '\n';
  for (const Signature& signature : signatures)
    note += fmt::format("{}{} {}\n", signature_start, signature.name, to_base64(signature.key_id + signature.bytes));
  return note;
}

bool Note::names(const VerifierKey& key) const {
  return std::ranges::find(signatures, key.label(), &Signature::label) != signatures.end();
}

bool Note::is_signed_by(const VerifierKey& key) const {
  return names(key) && std::ranges::all_of(signatures, [&](const Signature& signature) {
           return signature.label() != key.label() || key.verifies(text, signature.bytes);
         });
}

Checkpoint Checkpoint::parse(std::string_view text) {
  if (text.find("\n\n") != text.npos) throw InputError("it is not a checkpoint: its text has a blank line");
  Checkpoint checkpoint{.origin = std::string{take_note_line(text)}};
  const std::string_view size = take_note_line(text);
  std::from_chars(size.begin(), size.end(), checkpoint.tree.size);
  if (checkpoint.origin.empty() || size != std::to_string(checkpoint.tree.size))
    throw InputError("it is not a checkpoint, whose lines are an origin, a size and a root");
  checkpoint.tree.root = parse_hash(take_note_line(text));
  return checkpoint;
}

std::string Checkpoint::text() const { return fmt::format("{}\n{}\n{}\n", origin, tree.size, hash_text(tree.root)); }

std::string statement_text(std::string_view kind, std::string_view body) {
  return fmt::format("poolbook statement\nkind: {}\n{}", kind, body);
}

std::string statement_body(std::string_view text, std::string_view kind) {
  const std::string heading = statement_text(kind, "");
  if (!text.starts_with(heading)) throw InputError(fmt::format("the note is not a statement of the kind '{}'", kind));
  return std::string{text.substr(heading.size())};
}

bool is_key_name(std::string_view name) {
  return !name.empty() && is_note_text(name) && name.find_first_of(" +\n") == name.npos;
}

}  // namespace poolbook
