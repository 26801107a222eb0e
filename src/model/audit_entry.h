#pragma once

#include <string>

#include "model/time.h"

namespace poolbook {

// One write that a Kubernetes API server was asked to make, whichever wrapper its audit entry came in.
struct AuditEntry {
  std::string source;  // `management`, or the workload cluster.
  std::string id;
  std::string verb;   // create, update, patch, delete or deletecollection.
  std::string group;  // Empty for the core group.
  std::string resource;
  std::string subresource;
  std::string ns;
  std::string name;
  std::string user;          // Who signed in.
  std::string impersonated;  // Whose rights applied, if another's.
  std::string user_agent;
  std::string resource_version;  // The one that the write returned, if the entry shows it.
  bool succeeded = false;
  bool dry_run = false;
  Timestamp received_at;
  Timestamp completed_at;
};

}  // namespace poolbook
