#include "doctor/lease.h"

#include <fmt/core.h>

#include "codec/json_writer.h"
#include "net/fetch.h"
#include "net/kube/request_error.h"

namespace poolbook {
namespace {

// Whether `request` was turned down with `status`, which the server gives only to someone who is authorized.
bool is_turned_down(kube::HttpStatus status, const std::function<std::string()>& request) try {
  (void)request();
  return false;
} catch (const kube::RequestError& refusal) {
  if (refusal.status != status) throw;
  return true;
}

}  // namespace

void examine_lease(const QualifiedName& lease, ClusterVisit& management) {
  kube::BlockingClient& client = management.client();
  const std::string leases = fmt::format("/apis/coordination.k8s.io/v1/namespaces/{}/leases", url_encoded(lease.ns));
  const std::string path = leases + '/' + url_encoded(lease.name);
  Permission permission{.verb = "get",
                        .resource = "leases.coordination.k8s.io",
                        .name = lease.name,
                        .ns = lease.ns,
                        .without = "the writer's signs of life will go through the bucket"};
  bool is_absent = false;
  management.attempt(permission,
                     [&] { is_absent = is_turned_down(kube::not_found, [&] { return client.get(path); }); });

  // A whole Lease would race with the writer's renewals, or need `create` too.
  permission.verb = "update";
  management.attempt(permission, [&] {
    (void)is_turned_down(kube::bad_request, [&] { return client.ask("PUT", path + "?dryRun=All", "{}"); });
  });
  if (!is_absent) return;

  permission.verb = "create";
  permission.name.clear();  // RBAC cannot limit this verb to a name.
  const std::string fresh =
      json_object([&](JsonWriter& json) { json.object("metadata", [&] { json.member("name", lease.name); }); });
  management.attempt(permission, [&] { (void)client.ask("POST", leases + "?dryRun=All", fresh); });
}

}  // namespace poolbook
