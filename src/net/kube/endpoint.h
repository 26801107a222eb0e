#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/time.h"

namespace poolbook::kube {

struct Address {
  bool tls = true;
  std::string host;  // An IPv6 address has no brackets.
  std::uint16_t port = 0;
  std::string path_prefix;  // Goes before every path. Has no slash at its end.

  [[nodiscard]] std::string authority() const;  // `host:port`, as a URL has it.
  bool operator==(const Address&) const = default;
};

struct Proxy {
  Address address;
  std::string authorization;
  bool operator==(const Proxy&) const = default;
};

// All that is needed to make a request of an API server. It holds secrets, so log nothing but its address.
struct Endpoint {
  Address server;
  std::optional<Proxy> proxy;
  std::string tls_server_name;  // Replaces the host, for SNI and the certificate check.
  bool skip_verification = false;
  std::string ca_pem;  // Empty for the system's authorities.
  std::string certificate_pem;
  std::string key_pem;
  std::string authorization;
  std::vector<std::pair<std::string, std::string>> impersonation;  // Headers.
  bool operator==(const Endpoint&) const = default;
};

// An endpoint, and the time at which its credentials should be loaded again.
struct Credentials {
  Endpoint endpoint;
  Timestamp reload_at = Timestamp::max();
};

// These throw InputError, which never quotes the URL.
[[nodiscard]] Address parse_server(std::string_view url);
[[nodiscard]] Proxy parse_proxy(std::string_view url);

// Returns whether a NO_PROXY list exempts `server`, by Go's rules. Loopback is always exempt.
[[nodiscard]] bool bypasses_proxy(const Address& server, std::string_view no_proxy);

// Returns the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose. Throws InputError.
[[nodiscard]] std::optional<Proxy> proxy_from_environment(const Address& server);

[[nodiscard]] bool is_ip_address(const std::string& host);
[[nodiscard]] std::string basic_authorization(std::string_view user, std::string_view password);

}  // namespace poolbook::kube
