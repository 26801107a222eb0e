#include "net/kube/kubeconfig.h"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>
#include <list>
#include <map>
#include <sstream>

#include "codec/yaml.h"
#include "model/base64.h"
#include "model/system.h"

namespace poolbook::kube {
namespace {

namespace fs = std::filesystem;

// A pod's token is replaced with two minutes to spare.
constexpr std::chrono::minutes reload_files_after{1};

// A mapping in a kubeconfig, which keeps a reference to its node. What is absent or null reads as empty.
class Section {
 public:
  Section(const YamlNode& node, fs::path folder) : node_(node), folder_(std::move(folder)) {}

  [[nodiscard]] bool has(const char* key) const { return node_[key].kind != Kind::null; }
  [[nodiscard]] Section section(const char* key) const { return {node_[key], folder_}; }
  [[nodiscard]] std::string text(const char* key) const {
    return has(key) ? checked(node_[key], Kind::scalar, key, "text")->text : "";
  }

  [[nodiscard]] bool flag(const char* key) const {
    const std::optional<std::string> json = has(key) ? typed_yaml_scalar(node_[key].text) : "false";
    if (json != "true" && json != "false") throw InputError(fmt::format("{} is not true or false", key));
    return json == "true";
  }

  [[nodiscard]] std::vector<std::string> texts(const char* key) const {
    std::vector<std::string> found;
    for (const Section& item : sections(key))
      found.push_back(checked(item.node_, Kind::scalar, key, "a list of texts")->text);
    return found;
  }

  [[nodiscard]] std::vector<Section> sections(const char* key) const {
    std::vector<Section> found;
    for (const auto& item : checked(node_[key], Kind::sequence, key, "a list")->children)
      found.emplace_back(*item, folder_);
    return found;
  }

  [[nodiscard]] fs::path path(const char* key) const { return text(key).empty() ? fs::path{} : folder_ / text(key); }

  // Returns the PEM in `<key>-data`. Throws if `<key>` also names a file.
  [[nodiscard]] std::string data(const char* key) const {
    const std::string data_key = fmt::format("{}-data", key);
    std::string encoded = text(data_key.c_str());
    std::erase_if(encoded, [](char each) { return each == '\n' || each == '\r'; });
    const std::optional<std::string> decoded = from_base64(encoded);
    if (!decoded) throw InputError(fmt::format("{} is not base64", data_key));
    if (!decoded->empty() && !text(key).empty()) throw InputError(fmt::format("both {} and {} are set", key, data_key));
    return *decoded;
  }

 private:
  using Kind = YamlNode::Kind;

  static const YamlNode* checked(const YamlNode& node, Kind kind, const char* key, const char* expected) {
    if (node.kind != kind && node.kind != Kind::null) throw InputError(fmt::format("{} is not {}", key, expected));
    return &node;
  }

  const YamlNode& node_;
  fs::path folder_;
};

// Kubeconfigs taken together. The first to define a name wins.
struct Merged {
  std::list<YamlNode> roots;
  std::string current_context;
  std::map<std::string, Section> contexts;
  std::map<std::string, Section> clusters;
  std::map<std::string, Section> users;

  void add(const std::string& text, const fs::path& folder) try {
    const YamlNode& root = roots.emplace_back(parse_yaml(text).root);
    if (root.kind != YamlNode::Kind::mapping && root.kind != YamlNode::Kind::null)
      throw InputError("it is not a kubeconfig");
    const Section file{root, folder};
    if (current_context.empty()) current_context = file.text("current-context");
    for (const Section& each : file.sections("contexts")) contexts.emplace(each.text("name"), each.section("context"));
    for (const Section& each : file.sections("clusters")) clusters.emplace(each.text("name"), each.section("cluster"));
    for (const Section& each : file.sections("users")) users.emplace(each.text("name"), each.section("user"));
  } catch (const YamlError& fault) {
    throw InputError(fmt::format("line {} is not valid YAML: {}", fault.line, fault.what()));
  }
};

void read_cluster(const Section& cluster, Profile& profile) {
  Endpoint& endpoint = profile.endpoint;
  endpoint.server = parse_server(cluster.text("server"));
  const std::string proxy = cluster.text("proxy-url");
  endpoint.proxy = proxy.empty() ? proxy_from_environment(endpoint.server) : parse_proxy(proxy);
  endpoint.tls_server_name = cluster.text("tls-server-name");
  endpoint.skip_verification = cluster.flag("insecure-skip-tls-verify");
  endpoint.ca_pem = cluster.data("certificate-authority");
  profile.ca_file = cluster.path("certificate-authority");
  if (endpoint.skip_verification && (!endpoint.ca_pem.empty() || !profile.ca_file.empty())) {
    throw InputError("both a certificate authority and insecure-skip-tls-verify are set");
  }
}

ExecPlugin read_plugin(const Section& exec, const Section& cluster) {
  ExecPlugin plugin{
      .command = exec.text("command"), .args = exec.texts("args"), .api_version = exec.text("apiVersion")};
  if (plugin.command.empty()) throw InputError("the exec plugin has no command");
  if (plugin.command.find('/') != std::string::npos) plugin.command = exec.path("command");
  if (plugin.api_version != "client.authentication.k8s.io/v1" &&
      plugin.api_version != "client.authentication.k8s.io/v1beta1") {
    throw InputError("the exec plugin's apiVersion is not client.authentication.k8s.io/v1 or v1beta1");
  }
  if (exec.text("interactiveMode") == "Always") throw InputError("the exec plugin needs a terminal, and gets none");
  for (const Section& each : exec.sections("env")) plugin.environment[each.text("name")] = each.text("value");
  if (exec.flag("provideClusterInfo")) {
    for (const char* key : {"server", "tls-server-name", "proxy-url"}) {
      if (cluster.has(key)) plugin.cluster_info[key] = cluster.text(key);
    }
  }
  return plugin;
}

void read_user(const Section& user, const Section& cluster, Profile& profile) {
  Endpoint& endpoint = profile.endpoint;
  endpoint.certificate_pem = user.data("client-certificate");
  endpoint.key_pem = user.data("client-key");
  profile.certificate_file = user.path("client-certificate");
  profile.key_file = user.path("client-key");
  profile.token_file = user.path("tokenFile");
  if (!user.text("token").empty()) {
    endpoint.authorization = "Bearer " + user.text("token");
  } else if (!user.text("username").empty()) {
    endpoint.authorization = basic_authorization(user.text("username"), user.text("password"));
  }
  if (!user.text("as").empty()) endpoint.impersonation.emplace_back("Impersonate-User", user.text("as"));
  if (!user.text("as-uid").empty()) endpoint.impersonation.emplace_back("Impersonate-Uid", user.text("as-uid"));
  for (const std::string& group : user.texts("as-groups"))
    endpoint.impersonation.emplace_back("Impersonate-Group", group);

  const bool has_credentials = !endpoint.authorization.empty() || !profile.token_file.empty() ||
                               !endpoint.certificate_pem.empty() || !profile.certificate_file.empty();
  if (has_credentials) return;
  if (user.has("auth-provider")) throw InputError("auth-provider is not supported: use an exec plugin");
  if (user.has("exec")) profile.plugin = read_plugin(user.section("exec"), cluster);
}

Profile profile_of(const Merged& merged, const std::string& wanted) {
  Profile profile{.context = wanted.empty() ? merged.current_context : wanted};
  if (profile.context.empty()) throw InputError("it has no current-context");
  const auto context = merged.contexts.find(profile.context);
  if (context == merged.contexts.end()) {
    throw InputError(wanted.empty() ? "its current-context is not defined"
                                    : fmt::format("it has no context '{}'", wanted));
  }
  const auto cluster = merged.clusters.find(context->second.text("cluster"));
  if (cluster == merged.clusters.end()) throw InputError("the context's cluster is not defined");
  read_cluster(cluster->second, profile);

  // Credentials never travel in the clear.
  const std::string user_name = context->second.text("user");
  if (user_name.empty() || !profile.endpoint.server.tls) return profile;
  const auto user = merged.users.find(user_name);
  if (user == merged.users.end()) throw InputError("the context's user is not defined");
  read_user(user->second, cluster->second, profile);
  return profile;
}

std::vector<fs::path> files_at(const std::string& location) {
  // Files named after an ARN have colons too.
  std::error_code ignored;
  if (location.find(':') == std::string::npos || fs::exists(location, ignored)) return {location};
  std::vector<fs::path> files;
  std::istringstream list{location};
  for (std::string file; std::getline(list, file, ':');) {
    if (fs::exists(file, ignored)) files.emplace_back(file);
  }
  if (files.empty()) throw InputError(fmt::format("none of the kubeconfigs {} exists", location));
  return files;
}

// Puts the name of a kubeconfig before what is wrong with it.
auto naming(const std::string& name, const auto& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(fmt::format("kubeconfig {}: {}", name, error.what()));
  }
}

}  // namespace

Profile read_kubeconfig(const std::string& location, const std::string& context) {
  std::string chosen = location.empty() ? environment_variable("KUBECONFIG") : location;
  if (chosen.empty()) chosen = environment_variable("HOME") + "/.kube/config";
  Merged merged;
  for (const fs::path& file : files_at(chosen)) {
    const std::string text = read_file(file);
    naming(file, [&] { merged.add(text, fs::absolute(file).parent_path()); });
  }
  return naming(chosen, [&] { return profile_of(merged, context); });
}

Endpoint read_untrusted_kubeconfig(const std::string& text) {
  Merged merged;
  merged.add(text, {});
  Profile profile = profile_of(merged, {});
  if (profile.plugin) throw InputError("it needs an exec plugin, which is never run for a Secret");
  for (const fs::path& file : {profile.ca_file, profile.certificate_file, profile.key_file, profile.token_file}) {
    if (!file.empty()) throw InputError("it names a file, which is never read for a Secret");
  }
  return std::move(profile.endpoint);
}

Profile in_cluster_profile(const fs::path& service_account_dir) {
  const std::string host = environment_variable("KUBERNETES_SERVICE_HOST");
  const std::string port = environment_variable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) {
    throw InputError("not in a cluster: KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not both set");
  }
  const Address server = parse_server((host.find(':') == std::string::npos ? host : '[' + host + ']') + ':' + port);
  return {.endpoint = {.server = server, .proxy = proxy_from_environment(server)},
          .ca_file = service_account_dir / "ca.crt",
          .token_file = service_account_dir / "token"};
}

Endpoint with_files_read(const Profile& profile) {
  Endpoint endpoint = profile.endpoint;
  if (!profile.ca_file.empty()) {
    endpoint.ca_pem = read_file(profile.ca_file);
    // No authority would mean the system's.
    if (endpoint.ca_pem.empty()) throw InputError(fmt::format("{} is empty", profile.ca_file.string()));
  }
  if (!profile.certificate_file.empty()) endpoint.certificate_pem = read_file(profile.certificate_file);
  if (!profile.key_file.empty()) endpoint.key_pem = read_file(profile.key_file);
  if (!profile.token_file.empty()) endpoint.authorization = "Bearer " + boost::trim_copy(read_file(profile.token_file));
  return endpoint;
}

Credentials load_credentials(const Profile& profile, const std::stop_token& stop) {
  Endpoint endpoint = with_files_read(profile);
  if (profile.plugin) return run_plugin(*profile.plugin, std::move(endpoint), stop);
  return {.endpoint = std::move(endpoint), .reload_at = wall_time() + reload_files_after};
}

}  // namespace poolbook::kube
