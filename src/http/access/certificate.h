#pragma once

#include <memory>
#include <string>

struct ssl_ctx_st;

namespace poolbook {

// Returns an OpenSSL context that presents this chain. Both files are PEM. Throws InputError.
[[nodiscard]] std::shared_ptr<ssl_ctx_st> load_certificate(const std::string& chain_file, const std::string& key_file);

}  // namespace poolbook
