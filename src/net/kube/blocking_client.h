#pragma once

#include <functional>
#include <memory>
#include <string>

#include "net/kube/kubeconfig.h"

namespace poolbook::kube {

// Makes requests to an API server from ordinary threads, over a few connections that it keeps. Thread-safe.
//
// A request may be sent twice. Every call throws RequestError, also if no connection comes free within a few seconds,
// or InputError if the credentials are unusable.
class BlockingClient {
 public:
  explicit BlockingClient(std::function<Profile()> profile);
  ~BlockingClient();

  // Sends `json` unless that is empty, and returns the body of the answer.
  [[nodiscard]] std::string ask(std::string method, std::string target, std::string json);
  [[nodiscard]] std::string get(std::string target) { return ask("GET", std::move(target), {}); }
  // Starts a watch, and hangs up as soon as the server has accepted it.
  void try_watch(std::string target);

 private:
  struct Running;
  std::unique_ptr<Running> running_;
};

}  // namespace poolbook::kube
