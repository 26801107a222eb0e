#pragma once

#include <string>

#include "model/time.h"

namespace poolbook {

// What a write was aimed at.
struct AuditTarget {
  std::string source;    // `management`, or the workload cluster.
  std::string resource;  // Such as `machinepools`.
  std::string ns;
  std::string name;  // Empty for a whole collection, and where the entry does not show a generated name.
};

// One request to a Kubernetes API server, whichever wrapper its audit entry came in.
struct AuditEntry {
  std::string unreadable;  // Why a message could not be read. If so, nothing else is known of it.
  std::string id;          // The client may choose it, and use it again.
  std::string verb;
  AuditTarget target;
  std::string group;  // Empty for the core group.
  std::string api_version;
  std::string subresource;
  std::string uid;           // Of the object, if the entry shows it.
  std::string user;          // Who signed in.
  std::string impersonated;  // Whose rights applied, if another's.
  std::string manager;       // The field manager that the API server put the write down to, if the entry shows it.
  std::string sent_version;  // The resourceVersion that an update was made against.
  std::string returned_version;
  bool ended = true;  // False in the entries of a request's earlier stages.
  bool succeeded = false;
  bool created = false;  // Also by an apply.
  bool dry_run = false;
  bool shows_request = false;  // Without it, a deletion may have been a dry run.
  bool holds_secret = false;   // A body is a Secret or has to do with a token.
  Timestamp received_at;
  Timestamp completed_at;

  [[nodiscard]] bool deletes() const { return verb == "delete" || verb == "deletecollection"; }
  [[nodiscard]] bool writes() const { return verb == "create" || verb == "update" || verb == "patch" || deletes(); }
};

}  // namespace poolbook
