#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "net/kube/connection.h"
#include "net/kube/kubeconfig.h"

namespace poolbook::kube {

inline constexpr std::chrono::seconds default_patience{30};

// The way into one cluster, shared by all its clients. Keeps credentials until they run out or are refused.
class Access {
 public:
  struct Provider {
    std::function<Async<Lease>()> load;
    bool reload_on_reconnect = false;
    // Looks at each new connection before it is used, and throws to refuse it.
    std::function<Async<>(Connection&)> vet;
    bool tells_time = false;  // Whether the wall clock is held against this server's. A tenant's must not be.
  };

  Access(const Loop& loop, Provider provider) : loop_(loop), provider_(std::move(provider)) {}

 private:
  friend class Client;
  struct Load;

  Async<std::shared_ptr<const Lease>> lease();
  Async<> load();
  void note_failure(const std::shared_ptr<const Lease>& used, const RequestError& error);

  const Loop& loop_;
  Provider provider_;
  std::shared_ptr<const Lease> lease_;
  Timestamp reload_at_;
  std::shared_ptr<Load> loading_;
};

// Credentials from the files and the plugin of what `profile` returns. All of that runs off the loop.
[[nodiscard]] Access::Provider local_credentials(const Loop& loop, std::function<Profile()> profile);

// Makes one request at a time, on a connection that it keeps. Tries once more when credentials have been replaced or
// the kept connection has been closed. A RequestError with a status is always the answer to the request itself.
class Client {
 public:
  explicit Client(std::shared_ptr<Access> access) : access_(std::move(access)) {}

  [[nodiscard]] Async<std::string> get(std::string target, Duration patience = default_patience) {
    return ask("GET", std::move(target), {}, patience);
  }
  // Only for what can be sent twice.
  [[nodiscard]] Async<std::string> ask(std::string method, std::string target, std::string json, Duration patience);

  // Like `get`, but in pieces: see Connection.
  [[nodiscard]] Async<> request(std::string target, Duration patience) {
    return send("GET", std::move(target), {}, patience);
  }
  [[nodiscard]] Async<std::optional<std::string>> read_some() { return connection_->read_some(); }

  void close() { connection_.reset(); }

 private:
  Async<> send(std::string method, std::string target, std::string json, Duration patience);

  std::shared_ptr<Access> access_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace poolbook::kube
