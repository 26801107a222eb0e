#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "codec/json.h"
#include "model/names.h"
#include "net/kube/blocking_client.h"
#include "recorder/pause.h"

namespace poolbook {

struct LeaseOptions {
  std::function<kube::Profile()> profile;
  QualifiedName name;
};

// A Kubernetes Lease as the writer's sign of life. It never decides who writes, so its faults are only logged.
// It has a thread of its own, as an API server may hang. Thread-safe.
class WriterLease {
 public:
  // Looks at the Lease three times in each `patience`.
  WriterLease(const LeaseOptions& options, std::string holder, Duration patience);

  // Lets it be renewed for a little longer. So a writer that is stuck, or has lost the bucket, goes silent.
  void vouch();

  // When it was last seen to have been renewed by another.
  [[nodiscard]] Instant heard_at() const;

 private:
  void run(const std::stop_token& stop);
  void look();
  void renew(Json lease);

  const QualifiedName name_;
  const std::string holder_;
  const Duration patience_;
  kube::BlockingClient client_;
  std::optional<std::string> last_renewal_;  // As the Lease had it. Only the thread touches this.

  mutable std::mutex mutex_;
  Instant vouched_until_;
  Instant heard_at_;
  std::jthread thread_;
};

}  // namespace poolbook
