#pragma once

#include "http/kube/path.h"
#include "http/message.h"
#include "query/objects_at.h"

namespace poolbook {

// Answers a path that names no resource: the version, the groups, or the resources of one group.
// Throws NotFoundError if there is no such path.
[[nodiscard]] Response discovery_reply(const ObjectsAt& objects, const KubePath& path);

// The resources under the path's group and version. Those of Cluster API answer under any version, so that a client
// which remembers another moment's versions still finds them.
[[nodiscard]] std::vector<KubeResource> resources_under(const ObjectsAt& objects, const KubePath& path);

}  // namespace poolbook
