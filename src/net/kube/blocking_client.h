#pragma once

#include <functional>
#include <memory>
#include <string>

#include "net/kube/kubeconfig.h"

namespace poolbook::kube {

// Requests to an API server from ordinary threads, over a few connections that it keeps. Thread-safe.
class BlockingClient {
 public:
  explicit BlockingClient(std::function<Profile()> profile);
  ~BlockingClient();
  BlockingClient(const BlockingClient&) = delete;
  BlockingClient& operator=(const BlockingClient&) = delete;

  // A request may be made twice. Each throws RequestError, also if no connection comes free in a few seconds.
  [[nodiscard]] std::string get(std::string target);
  [[nodiscard]] std::string post(std::string target, std::string json);
  [[nodiscard]] std::string put(std::string target, std::string json);

 private:
  class Running;
  std::unique_ptr<Running> running_;
};

}  // namespace poolbook::kube
