// What holds or guards secrets: the file of tokens, a tenant's kubeconfig, and the rules of redaction.

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>

#include "codec/json.h"
#include "codec/redaction/redaction.h"
#include "fuzz/target.h"
#include "http/access/tokens.h"
#include "model/placeholder.h"
#include "net/kube/kubeconfig.h"

namespace poolbook::fuzz {
namespace {

constexpr std::string_view secret = "hush-hush";

bool fuzz_tokens(std::string_view text) try {
  static const std::string path = fmt::format("/proc/self/fd/{}", memfd_create("tokens", 0));
  std::ofstream{path, std::ios::binary} << text;
  require(!Tokens{path}.holder_of("", Role::read), "nobody holds the empty token");
  return true;
} catch (const InputError& refusal) {
  require(std::string_view{refusal.what()}.find(secret) == std::string_view::npos, "a refusal quotes no token");
  return false;
}

Seeds tokens_seeds() {
  return {fmt::format("- name: siem\n  token: {}\n  roles: [read, export]\n  namespaces: [team]\n", secret),
          fmt::format("[{{name: root, sha256: {}, roles: [admin]}}]", std::string(64, 'a'))};
}

bool fuzz_kubeconfig(std::string_view text) {
  (void)kube::read_untrusted_kubeconfig(std::string{text});
  return true;
}

Seeds kubeconfig_seeds() {
  return {R"(current-context: prod
contexts: [{name: prod, context: {cluster: prod, user: admin}}]
clusters:
- name: prod
  cluster: {server: "https://127.0.0.1:6443/base", tls-server-name: prod, insecure-skip-tls-verify: true}
users:
- name: admin
  user: {token: hush-hush}
)"};
}

bool shows_owner(Json json) {
  for (const auto& [key, value] : json.members()) {
    if (key == "owner" ? value && !is_placeholder(value.text()) : shows_owner(value)) return true;
  }
  return std::ranges::any_of(json.items(), shows_owner);
}

// A rule, a line end, and JSON.
bool fuzz_redaction(std::string_view text) {
  const std::string_view rule = text.substr(0, text.find('\n'));
  const Redaction redaction{.patterns = PathPatterns{{{std::string{rule}, "owner"}, {"example.com/*"}}}};
  const auto bare = [](KeyPath /*path*/, std::string_view /*value*/) { return "[redacted]"; };
  const JsonDocument checked{text.substr(rule.size())};
  const std::string json = minified(text.substr(rule.size()));
  surely("any JSON can be redacted", [&] {
    require(!shows_owner(JsonDocument{redact(json, redaction, bare).value_or(json)}.root()),
            "a redacted field is gone");
  });
  return true;
}

Seeds redaction_seeds() {
  return {R"(spec.files.content
{"spec": {"files": [{"content": "x"}], "own\u0065r": 1}, "annotations": {"example.com/a": "b", "c": "{\"owner\":2}"}})",
          R"(labels[example.com/own*]
[{"op": "add", "path": "/labels/example.com~1owner", "value": "x"}, {"op": "add", "path": "/a/0", "value": {"owner": [], "args": ["--token=x", "a://b:c@d"]}}])"};
}

}  // namespace

std::vector<Target> configuration_targets() {
  return {{"tokens", fuzz_tokens, tokens_seeds},
          {"kubeconfig", fuzz_kubeconfig, kubeconfig_seeds},
          {"redaction", fuzz_redaction, redaction_seeds}};
}

}  // namespace poolbook::fuzz
