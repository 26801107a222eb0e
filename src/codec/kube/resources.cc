#include "codec/kube/resources.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "model/identity.h"

namespace poolbook {

std::string KubeResource::singular() const { return boost::algorithm::to_lower_copy(kind); }

std::string KubeResource::plural() const {
  const std::string name = singular();
  if (name.ends_with('s') || name.ends_with('x') || name.ends_with("ch") || name.ends_with("sh")) return name + "es";
  const bool y_follows_consonant = name.ends_with('y') && name.find_last_of("aeiou") != name.size() - 2;
  return y_follows_consonant ? name.substr(0, name.size() - 1) + "ies" : name + 's';
}

std::vector<std::string_view> KubeResource::short_names() const {
  static const std::map<std::string_view, std::vector<std::string_view>> by_kind{
      {"AWSMachinePool", {"awsmp"}},
      {"AWSManagedControlPlane", {"awsmcp"}},
      {"AWSManagedMachinePool", {"awsmmp"}},
      {"AzureMachinePool", {"amp"}},
      {"AzureManagedControlPlane", {"amcp"}},
      {"AzureManagedMachinePool", {"ammp"}},
      {"Cluster", {"cl"}},
      {"ClusterClass", {"cc"}},
      {"Deployment", {"deploy"}},
      {"Event", {"ev"}},
      {"GCPManagedControlPlane", {"gcpmcp"}},
      {"GCPManagedMachinePool", {"gcpmmp"}},
      {"KubeadmControlPlane", {"kcp"}},
      {"Machine", {"ma"}},
      {"MachineDeployment", {"md"}},
      {"MachineHealthCheck", {"mhc", "mhcs"}},
      {machine_pool_kind, {"mp"}},
      {"MachineSet", {"ms"}},
      {"Namespace", {"ns"}},
      {"Node", {"no"}},
      {"ReplicationController", {"rc"}},
  };
  const auto found = by_kind.find(kind);
  return found == by_kind.end() ? std::vector<std::string_view>{} : found->second;
}

std::vector<std::string_view> KubeResource::crd_versions() const {
  if (is_of_cluster_api()) return {"v1beta2", "v1beta1"};
  if (group == karpenter_group) return {"v1", "v1beta1"};
  return {};
}

std::string KubeResource::api_version(std::string_view version) const {
  return (group.empty() ? "" : group + '/') += version;
}

std::vector<KubeResource> standing_resources(std::string_view source) {
  std::vector<KubeResource> resources{{"", "Event"}, {"", "Namespace"}, {"", "Node"}};
  if (source != management_source) return resources;
  for (const std::string_view kind : std::initializer_list<std::string_view>{
           "Cluster", "Machine", "MachineDeployment", "MachineHealthCheck", machine_pool_kind, "MachineSet"})
    resources.push_back({"cluster.x-k8s.io", std::string{kind}});
  return resources;
}

}  // namespace poolbook
