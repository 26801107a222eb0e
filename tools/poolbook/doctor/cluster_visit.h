#pragma once

#include <functional>
#include <string>

#include "doctor/checkup.h"
#include "ingest/kubernetes/discovery.h"
#include "net/kube/blocking_client.h"

namespace poolbook {

// One verb of RBAC that poolbook uses.
struct Permission {
  std::string verb;
  std::string resource;  // As kubectl writes it: `plural.group`.
  std::string name;      // Empty for every object.
  std::string ns;        // Empty for the whole cluster.
  std::string without;   // What goes missing without it, where that can be borne. Empty if it is needed.
};

// Tries permissions in one cluster by using them, which holds for any authorizer, and notes each in a checkup.
class ClusterVisit {
 public:
  // Keeps a reference to `checkup`. `source` is the area of its checks.
  ClusterVisit(std::string source, const kube::Endpoint& endpoint, Checkup& checkup);

  // Whether the server accepts the credentials. Throws if it does not answer. Call it first.
  [[nodiscard]] Diagnosis connect();
  // Returns whether `use` went through. If it was forbidden, the diagnosis has the commands that grant it.
  bool attempt(const Permission& permission, const std::function<void()>& use);
  void attempt_list_and_watch(const kube::Resource& resource);
  // Returns `discovery` once it has been given the server's documents. Throws if one cannot be read.
  [[nodiscard]] kube::Discovery discover(kube::Discovery discovery);

  // Files the checks that follow under another source, since one cluster can be two.
  void set_source(std::string source) { source_ = std::move(source); }

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] kube::BlockingClient& client() { return client_; }

 private:
  std::string source_;
  std::string server_;
  std::string user_ = "USER";  // Until the server has said.
  kube::BlockingClient client_;
  Checkup& checkup_;
};

}  // namespace poolbook
