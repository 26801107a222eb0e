#pragma once

#include <memory>
#include <string>

#include "net/kube/endpoint.h"
#include "net/kube/request_error.h"

namespace poolbook::kube {

// Tries requests on an API server, one at a time and with the credentials that it was given. Each blocks, and throws
// RequestError, or InputError if the credentials are unusable.
class Prober {
 public:
  explicit Prober(Endpoint endpoint);
  ~Prober();
  Prober(const Prober&) = delete;
  Prober& operator=(const Prober&) = delete;

  [[nodiscard]] std::string get(std::string target) { return ask("GET", std::move(target), {}); }
  // Only for what changes nothing: reviews and dry runs.
  [[nodiscard]] std::string ask(std::string method, std::string target, std::string json);
  // Hangs up as soon as the server has accepted the request, as is needed for a watch.
  void begin(std::string target);

 private:
  struct Running;
  std::unique_ptr<Running> running_;
};

}  // namespace poolbook::kube
