#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "http/access/caller.h"
#include "net/kube/blocking_client.h"

namespace poolbook {

struct ReviewOptions {
  std::function<kube::Profile()> profile;  // How to reach the API server that reviews.
  std::string audience;                    // What a token must be issued for. Empty for the API server's own audience.
  Duration remember_for = std::chrono::seconds{10};
};

// Asks Kubernetes whose a token is, by TokenReview, and what they may do, by SubjectAccessReview. Thread-safe.
class KubernetesReviews {
 public:
  explicit KubernetesReviews(ReviewOptions options) : options_(std::move(options)), client_(options_.profile) {}

  // Without the role in the whole cluster, the user is tried in the namespaces of `demand`, or else in `known` ones.
  // Throws a 503 as HttpError if the API server gives no verdict.
  [[nodiscard]] std::optional<Caller> holder_of(std::string_view token, const Demand& demand,
                                                const std::function<Namespaces()>& known);

 private:
  struct Verdict {
    std::string status;
    std::chrono::steady_clock::time_point until;
  };

  [[nodiscard]] std::string review(const std::string& collection, const std::string& spec);
  [[nodiscard]] bool may(const std::string& subject, Role role, const std::string& ns);

  ReviewOptions options_;
  kube::BlockingClient client_;
  std::mutex mutex_;
  std::map<Digest, Verdict> verdicts_;  // Keyed by a digest, since the question can hold a token.
};

}  // namespace poolbook
