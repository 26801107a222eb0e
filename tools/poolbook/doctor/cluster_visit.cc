#include "doctor/cluster_visit.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/names.h"
#include "net/kube/request_error.h"

namespace poolbook {
namespace {

// Names come from clusters, and the commands get pasted into a shell.
std::string shell_word(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view{"-_.:/=@"}.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, is_plain)) return std::string{word};
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string{c};
  return quoted + '\'';
}

std::vector<std::string> commands_to_grant(const Permission& permission, const std::string& user) {
  const auto flag = [](std::string_view name, const std::string& value) {
    return value.empty() ? "" : ' ' + shell_word(fmt::format("--{}={}", name, value));
  };
  const std::string kind = permission.ns.empty() ? "clusterrole" : "role";
  const std::string role = fmt::format("poolbook-{}-{}{}", permission.verb, permission.resource,
                                       permission.name.empty() ? "" : '-' + permission.name);
  return {fmt::format("kubectl create {} {}{}{}{}{}", kind, shell_word(role), flag("namespace", permission.ns),
                      flag("verb", permission.verb), flag("resource", permission.resource),
                      flag("resource-name", permission.name)),
          fmt::format("kubectl create {}binding {}{}{}{}", kind, shell_word(role), flag("namespace", permission.ns),
                      flag(kind, role), flag("user", user))};
}

std::string in_words(const Permission& permission) {
  return fmt::format("{} {}{}{}", permission.verb, permission.resource,
                     permission.name.empty() ? "" : '/' + permission.name,
                     permission.ns.empty() ? "" : " in " + permission.ns);
}

}  // namespace

ClusterVisit::ClusterVisit(std::string source, const kube::Endpoint& endpoint, Checkup& checkup)
    : source_(std::move(source)),
      server_(endpoint.server.authority()),
      client_([endpoint] { return kube::Profile{.endpoint = endpoint}; }),
      checkup_(checkup) {}

Diagnosis ClusterVisit::connect() try {
  const JsonDocument review{client_.ask("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", "{}")};
  user_ = review.root()["status"]["userInfo"]["username"].string();
  return Diagnosis::ok(fmt::format("{} knows it as {}", server_, user_));
} catch (const kube::RequestError& error) {
  if (error.status == kube::unauthorized)
    return Diagnosis::failed(error.what(), "Renew the credentials: they have expired, or are of another cluster");
  if (std::string_view{error.what()}.find("system:anonymous") != std::string_view::npos)
    return Diagnosis::failed(fmt::format("{} takes it for anonymous", server_),
                             "Give the kubeconfig's user credentials");
  // Kubernetes has had that review since 1.28.
  if (error.status != kube::not_found && error.status != kube::forbidden) throw;
  return Diagnosis::ok(fmt::format("{} answers, but does not say as whom it knows it", server_));
}

bool ClusterVisit::attempt(const Permission& permission, const std::function<void()>& use) {
  Diagnosis diagnosis = Diagnosis::ok("allowed");
  try {
    use();
  } catch (const kube::RequestError& error) {
    const std::string cause = error.status == kube::forbidden ? "forbidden" : error.what();
    diagnosis = permission.without.empty() ? Diagnosis::failed(cause)
                                           : Diagnosis::warning(fmt::format("{}, so {}", cause, permission.without));
    if (error.status == kube::forbidden) {
      diagnosis.remedy =
          source_ == management_source ? "Grant it in the management cluster:" : "Grant it in that cluster:";
      diagnosis.commands = commands_to_grant(permission, user_);
    }
  } catch (const std::exception& error) {
    diagnosis = Diagnosis::failed(error.what());
  }
  const bool went_through = diagnosis.status == Diagnosis::Status::ok;
  checkup_.add(source_, in_words(permission), std::move(diagnosis));
  return went_through;
}

void ClusterVisit::attempt_list_and_watch(const kube::Resource& resource) {
  // Canaries are watched only by someone who has asked for them.
  const bool can_be_missed = resource.optional && resource.label_selector.empty();
  Permission permission{.verb = "list",
                        .resource = resource.plural + (resource.type.group.empty() ? "" : '.' + resource.type.group),
                        .ns = resource.ns,
                        .without = can_be_missed ? "they will not be recorded" : ""};
  std::string position;
  attempt(permission, [&] {
    const JsonDocument list{client_.get(resource.target(kube::ListPage{.limit = 1}))};
    position = list.root()["metadata"]["resourceVersion"].string();
  });
  permission.verb = "watch";
  attempt(permission, [&] { client_.try_watch(resource.target(kube::Follow{position, std::chrono::seconds{1}})); });
}

kube::Discovery ClusterVisit::discover(kube::Discovery discovery) {
  for (const std::string& path : discovery.paths_in(client_.get("/apis"))) discovery.add(client_.get(path));
  return discovery;
}

}  // namespace poolbook
