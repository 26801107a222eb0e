#pragma once

#include <memory>

#include "net/kube/endpoint.h"

struct ssl_ctx_st;

namespace poolbook::kube {

using TlsContext = std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)>;

// Returns the name that a server's certificate must have.
[[nodiscard]] const std::string& server_name(const Endpoint& endpoint);

// Returns an OpenSSL context that verifies that server and presents the client's certificate. Throws InputError.
[[nodiscard]] TlsContext make_tls_context(const Endpoint& endpoint);

}  // namespace poolbook::kube
