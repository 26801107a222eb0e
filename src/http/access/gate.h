#pragma once

#include <functional>
#include <optional>
#include <string>

#include "http/access/caller.h"
#include "http/access/kubernetes.h"
#include "http/access/reloaded.h"
#include "http/access/site.h"
#include "http/access/tokens.h"

namespace poolbook {

struct GateOptions {
  std::optional<std::string> tokens_file;
  std::optional<ReviewOptions> kubernetes;  // For a token that is not in the file.
  Site site;                                // Applies only without authentication.

  [[nodiscard]] bool authenticates() const { return tokens_file || kubernetes; }
};

// Finds out who is behind a request. Thread-safe.
class Gate {
 public:
  // Throws InputError for a bad file of tokens.
  explicit Gate(const GateOptions& options);

  // Returns the caller, with the rights that check_rights needs for `demand`. `known` gives the log's namespaces.
  // Throws HttpError: 401 without a valid token, 403 for a foreign site, 503 if Kubernetes cannot be asked.
  [[nodiscard]] Caller identify(const Request& request, const Labels& query, const Demand& demand,
                                const std::function<Namespaces()>& known);

 private:
  Site site_;
  std::optional<Reloaded<Tokens>> tokens_;
  std::optional<KubernetesReviews> kubernetes_;
};

}  // namespace poolbook
