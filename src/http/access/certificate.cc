#include "http/access/certificate.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <system_error>

#include "model/errors.h"

namespace poolbook {
namespace {

void check_openssl(int result, std::string_view what, const std::string& file) {
  if (result == 1) return;
  const unsigned long error = ERR_peek_error();
  ERR_clear_error();
  const char* text = ERR_reason_error_string(error);
  const std::string reason = ERR_SYSTEM_ERROR(error) ? std::generic_category().message(ERR_GET_REASON(error))
                                                     : std::string{text != nullptr ? text : "unknown fault"};
  throw InputError(fmt::format("cannot use {} as {}: {}", file, what, reason));
}

}  // namespace

std::shared_ptr<ssl_ctx_st> load_certificate(const std::string& chain_file, const std::string& key_file) {
  std::shared_ptr<SSL_CTX> owned{SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  SSL_CTX* context = owned.get();
  ERR_clear_error();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
  // OpenSSL would otherwise ask the terminal for an encrypted key's password.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  check_openssl(SSL_CTX_use_certificate_chain_file(context, chain_file.c_str()), "a PEM certificate", chain_file);
  const std::string_view key = "the certificate's key, in PEM without a password";
  check_openssl(SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM), key, key_file);
  check_openssl(SSL_CTX_check_private_key(context), key, key_file);
  return owned;
}

}  // namespace poolbook
