#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "codec/json.h"
#include "model/names.h"
#include "model/system.h"
#include "net/kube/blocking_client.h"

namespace poolbook {

struct LeaseOptions {
  std::function<kube::Profile()> profile;
  QualifiedName name;
};

// A Kubernetes Lease as the writer's sign of life. It never decides who writes, so its faults are only logged.
// It has a thread of its own, as an API server may hang. Thread-safe.
class WriterLease {
 public:
  // Looks at the Lease three times in each `timeout`.
  WriterLease(const LeaseOptions& options, std::string holder, Duration timeout);

  // Lets the Lease be renewed for a little longer. A writer that is stuck stops calling this, and goes silent.
  void allow_renewal();

  // Returns when another process was last seen to have renewed the Lease.
  [[nodiscard]] Instant heard_at() const;

 private:
  void run(const std::stop_token& stop);
  void look();
  void renew(Json lease);

  const QualifiedName name_;
  const std::string holder_;
  const Duration timeout_;
  kube::BlockingClient client_;
  std::optional<std::string> last_renewal_;  // As the Lease had it. Only the thread touches this.

  mutable std::mutex mutex_;
  Instant may_renew_until_;
  Instant heard_at_;
  std::jthread thread_;
};

}  // namespace poolbook
