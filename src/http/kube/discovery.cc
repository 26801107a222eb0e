#include "http/kube/discovery.h"

#include <algorithm>
#include <map>

#include "codec/json.h"
#include "http/call.h"

namespace poolbook {
namespace {

using GroupVersions = std::map<std::string, std::vector<std::string>>;  // The preferred version comes first.

// Versions that objects were recorded in are preferred. Both of today's are always there, since one list can hold
// objects of either, and kubectl looks each one's up.
GroupVersions group_versions(const ObjectsAt& objects) {
  GroupVersions groups;
  const auto offer = [&](const std::string& group, std::string_view version) {
    std::vector<std::string>& versions = groups[group];
    if (std::ranges::find(versions, version) == versions.end()) versions.emplace_back(version);
  };
  const std::vector<KubeResource> resources = objects.resources();
  for (const KubeResource& resource : resources) {
    if (resource.crd_versions().empty()) continue;
    const std::vector<QualifiedName> names = objects.names(resource);
    if (names.empty()) continue;
    for (const QualifiedName& name : {names.front(), names.back()})
      offer(resource.group, api_version_of(JsonDocument{*objects.listed(resource, name)}.root()["apiVersion"].text()));
  }
  for (const KubeResource& resource : resources) {
    for (const std::string_view version : resource.crd_versions()) offer(resource.group, version);
    if (resource.crd_versions().empty() && !resource.group.empty()) offer(resource.group, "v1");
  }
  return groups;
}

void write_api_group(JsonWriter& json, const std::string& group, const std::vector<std::string>& versions) {
  const auto write_version = [&](const std::string& version) {
    json.member("groupVersion", group + '/' + version).member("version", version);
  };
  json.member("name", group).objects("versions", versions, write_version);
  json.object("preferredVersion", [&] { write_version(versions.front()); });
}

void write_api_resource(JsonWriter& json, const KubeResource& resource) {
  json.member("name", resource.plural()).member("singularName", resource.singular());
  json.member("namespaced", resource.is_namespaced()).member("kind", resource.kind);
  json.member("verbs", RawJson{R"(["get","list"])"}).member("shortNames", resource.short_names());
  if (resource.is_of_cluster_api()) json.member("categories", RawJson{R"(["cluster-api"])"});
  if (resource.group == karpenter_group) json.member("categories", RawJson{R"(["karpenter"])"});
}

Response discovery_document(std::string_view kind, const std::function<void(JsonWriter&)>& write_members) {
  return json_reply([&](JsonWriter& json) { write_members(json.member("kind", kind).member("apiVersion", "v1")); });
}

Response groups_reply(const ObjectsAt& objects, const std::string& only) {
  const GroupVersions groups = group_versions(objects);
  if (only.empty()) {
    return discovery_document("APIGroupList", [&](JsonWriter& json) {
      json.objects("groups", groups, [&](const auto& group) { write_api_group(json, group.first, group.second); });
    });
  }
  if (!groups.contains(only)) throw NotFoundError("the log holds nothing of the API group " + only);
  return discovery_document("APIGroup", [&](JsonWriter& json) { write_api_group(json, only, groups.at(only)); });
}

Response resources_reply(const ObjectsAt& objects, const KubePath& path) {
  const std::vector<KubeResource> resources = resources_under(objects, path);
  const std::string api_version = KubeResource{.group = path.group}.api_version(path.version);
  if (resources.empty()) throw NotFoundError("the log holds nothing of " + api_version);
  return discovery_document("APIResourceList", [&](JsonWriter& json) {
    json.member("groupVersion", api_version).objects("resources", resources, write_api_resource);
  });
}

}  // namespace

std::vector<KubeResource> resources_under(const ObjectsAt& objects, const KubePath& path) {
  std::vector<KubeResource> resources = objects.resources();
  std::erase_if(resources, [&](const KubeResource& resource) {
    return resource.group != path.group || (resource.crd_versions().empty() && path.version != "v1");
  });
  return resources;
}

Response discovery_reply(const ObjectsAt& objects, const KubePath& path) {
  if (!path.version.empty()) return resources_reply(objects, path);
  if (path.root == "apis") return groups_reply(objects, path.group);
  if (path.root == "api")
    return discovery_document("APIVersions", [](JsonWriter& json) { json.member("versions", RawJson{R"(["v1"])"}); });
  if (path.root != "version") throw NotFoundError("this Kubernetes API has only /api, /apis and /version");
  // Of the API that is spoken here. The recorded cluster's own is not in the log.
  return json_reply([](JsonWriter& json) {
    json.member("major", "1").member("minor", "34").member("gitVersion", "v1.34.0+poolbook");
  });
}

}  // namespace poolbook
