#include "query/actors/actors.h"

#include <algorithm>
#include <map>
#include <set>

namespace poolbook {

Actor one_or_all(const std::vector<Actor>& fitting) {
  if (fitting.empty()) return {};
  std::set<std::string> names;
  for (const Actor& actor : fitting) names.insert(actor.name);
  if (names.size() > 1) return {.via = fitting.front().via, .candidates = {names.begin(), names.end()}};
  Actor actor = fitting.front();
  const auto with_other_rights = [&](const Actor& other) { return other.impersonated != actor.impersonated; };
  if (std::ranges::any_of(fitting, with_other_rights)) actor.impersonated.clear();
  return actor;
}

bool is_person(const Actor& actor) {
  const std::string& name = actor.name;
  if (!actor.is_authenticated() || name.ends_with(".gserviceaccount.com") || name == "system@google.com") return false;
  if (actor.via == Actor::Via::audit) return !name.starts_with("system:");
  const auto holds = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  return holds("@") || holds(":user/") || holds("/AWSReservedSSO_") || name.ends_with(":root");
}

std::span<const std::string_view> fields_behind(std::string_view type) {
  static const std::map<std::string_view, std::vector<std::string_view>> fields{
      {"ReplicasChanged", {"/spec/replicas"}},
      {"VersionChanged", {"/spec/template/spec/version", "/spec/version"}},
      {"TopologyChanged", {"/spec/topology"}},
      {"RemediationRequested", {"/metadata/annotations/cluster.x-k8s.io~1remediate-machine"}},
      {"MachineProgressed", {"/status"}},
      {"PhaseChanged", {"/status/phase"}},
      {"InstanceAdded", {"/spec/providerIDList"}},
      {"InstanceRemoved", {"/spec/providerIDList"}},
      {"NodeJoined", {"/spec/providerID"}},
      {"NodeLeft", {"/spec/providerID"}},
      {"NodeReady", {"/status/conditions"}},
      {"NodeNotReady", {"/status/conditions"}},
      {"NodeCordoned", {"/spec/unschedulable"}},
      {"NodeUncordoned", {"/spec/unschedulable"}},
      {"NodeMarked", {"/spec/taints"}},
      {"NodeUnmarked", {"/spec/taints"}},
      {"MachineMarked", {"/metadata/annotations/cluster.x-k8s.io~1delete-machine"}},
      {"NodeVersionChanged", {"/status/nodeInfo/kubeletVersion"}},
      {"CheckChanged", {"/spec"}},
      {"LimitChanged", {"/spec/maxUnhealthy", "/spec/unhealthyRange", "/spec/remediation/triggerIf"}},
      {"SetNodeRefs", {"/status/nodeRefs"}},
      {"PatchNode", {"/metadata/annotations", "/spec/taints"}},
      {"MarkUnhealthy", {"/status/conditions", "/status/deprecated"}},
      {"Paused", {"/metadata/annotations/cluster.x-k8s.io~1paused", "/spec/paused"}}};
  const auto found = fields.find(type.ends_with("Paused") || type.ends_with("Resumed") ? "Paused" : type);
  if (found == fields.end()) return {};
  return found->second;
}

}  // namespace poolbook
