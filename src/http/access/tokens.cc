#include "http/access/tokens.h"

#include <fmt/core.h>
#include <openssl/crypto.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fstream>
#include <sstream>

#include "model/errors.h"

namespace poolbook {
namespace {

[[noreturn]] void refuse_at(const YAML::Node& node, const std::string& why) { throw YAML::Exception(node.Mark(), why); }

std::string word_in(const YAML::Node& value, std::string_view field) {
  // A block scalar ends in a newline, which no header can.
  std::string word = value.IsScalar() ? boost::trim_copy(value.Scalar()) : "";
  if (word.empty() || printable(word) != word || boost::locale::conv::utf_to_utf<char>(word) != word)
    refuse_at(value, fmt::format("'{}' must be one line of text", field));
  return word;
}

std::vector<std::string> words_in(const YAML::Node& list, std::string_view field) {
  if (!list.IsSequence() || list.size() == 0) refuse_at(list, fmt::format("'{}' must be a list, and not empty", field));
  std::vector<std::string> words;
  for (const YAML::Node& item : list) words.push_back(word_in(item, field));
  return words;
}

Digest digest_of_token_in(const YAML::Node& value) {
  const std::string token = word_in(value, "token");
  if (token.find(' ') != std::string::npos) refuse_at(value, "'token' must have no spaces");
  return Sha256{}.finish(token);
}

Digest digest_in(const YAML::Node& value) {
  const std::string hex = word_in(value, "sha256");
  Digest digest{};
  if (hex.size() != 2 * digest.size() || hex.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos)
    refuse_at(value, "'sha256' must be 64 hexadecimal digits");
  boost::algorithm::unhex(hex, digest.begin());
  return digest;
}

std::set<Role> roles_in(const YAML::Node& list) {
  std::set<Role> roles;
  for (const std::string& name : words_in(list, "roles")) {
    const Role role = role_named(name).value_or(Role::none);
    if (role < Role::read) refuse_at(list, "a role must be read, ingest, export or admin");
    roles.insert(role);
  }
  return roles;
}

Namespaces namespaces_in(const YAML::Node& list) {
  Namespaces namespaces;
  for (std::string& ns : words_in(list, "namespaces")) {
    if (!is_namespace_name(ns))
      refuse_at(list, "'namespaces' must hold names of namespaces; leave it out to allow all");
    namespaces.insert(std::move(ns));
  }
  return namespaces;
}

// Strict, because a misspelt `namespaces` would otherwise open the whole fleet.
Tokens::Entry token_entry_in(const YAML::Node& item) {
  static const std::set<std::string> fields{"name", "token", "sha256", "roles", "namespaces"};
  if (!item.IsMap()) refuse_at(item, "an entry must be of the form {name, token or sha256, roles, namespaces}");
  std::set<std::string> given;
  for (const auto& member : item) {
    if (!fields.contains(member.first.Scalar()))
      refuse_at(member.first, "a field is none of name, token, sha256, roles and namespaces");
    if (!given.insert(member.first.Scalar()).second) refuse_at(member.first, "a field is given twice");
  }
  if (!given.contains("name") || !given.contains("roles")) refuse_at(item, "an entry needs 'name' and 'roles'");
  if (given.contains("token") == given.contains("sha256"))
    refuse_at(item, "an entry needs 'token' or 'sha256', not both");
  Tokens::Entry entry{.name = word_in(item["name"], "name"), .roles = roles_in(item["roles"])};
  entry.digest = given.contains("token") ? digest_of_token_in(item["token"]) : digest_in(item["sha256"]);
  if (given.contains("namespaces")) entry.visible.namespaces = namespaces_in(item["namespaces"]);
  return entry;
}

struct IgnoredYaml : YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  void OnDocumentStart(Mark) override {}
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}
};

// YAML::LoadAll never returns from a comma outside brackets.
bool has_second_document(const std::string& text) {
  std::istringstream stream{text};
  YAML::Parser parser{stream};
  IgnoredYaml handler;
  return parser.HandleNextDocument(handler) && parser.HandleNextDocument(handler);
}

}  // namespace

Tokens::Tokens(const std::string& path) try {
  std::set<Digest> digests;
  std::ifstream file{path};
  if (!file) throw YAML::BadFile(path);
  const std::string text{std::istreambuf_iterator<char>{file}, {}};
  const YAML::Node list = YAML::Load(text);
  if (!list.IsSequence() || has_second_document(text))
    throw InputError(fmt::format("{} must hold one YAML list of tokens; [] is a list of none", path));
  for (const YAML::Node& item : list) {
    if (!digests.insert(entries_.emplace_back(token_entry_in(item)).digest).second)
      refuse_at(item, "an earlier entry has the same token");
  }
} catch (const YAML::BadFile&) {
  throw InputError(fmt::format("cannot read {}: {}", path, std::generic_category().message(errno)));
} catch (const std::ios_base::failure& fault) {
  throw InputError(fmt::format("cannot read {}: {}", path, fault.code().message()));
} catch (const YAML::Exception& fault) {
  // After a colon, the parser quotes the text.
  throw InputError(fmt::format("{}, line {}: {}", path, fault.mark.line + 1, fault.msg.substr(0, fault.msg.find(':'))));
}

std::optional<Caller> Tokens::holder_of(std::string_view token, Role role) const {
  const Digest digest = Sha256{}.finish(token);
  const Entry* found = nullptr;
  for (const Entry& entry : entries_) {
    if (CRYPTO_memcmp(entry.digest.data(), digest.data(), digest.size()) == 0) found = &entry;
  }
  if (found == nullptr) return std::nullopt;
  const bool has_every_role = found->roles.contains(Role::admin);
  Caller caller{
      .name = found->name, .via = Caller::Via::token, .is_admin = has_every_role && found->visible.is_whole()};
  if (has_every_role || found->roles.contains(role)) caller.visible = found->visible;
  return caller;
}

}  // namespace poolbook
