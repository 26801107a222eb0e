#include "net/kube/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <vector>

#include "model/errors.h"

namespace poolbook::kube {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void require(bool condition, const char* complaint) {
  ERR_clear_error();  // What is left in this thread's queue would be blamed on another connection.
  if (!condition) throw InputError(complaint);
}

Owned<BIO> reader_of(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free_all};
}

// Without this, OpenSSL asks for the passphrase of an encrypted key on the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

std::vector<Owned<X509>> certificates_in(const std::string& pem) {
  const Owned<BIO> reader = reader_of(pem);
  std::vector<Owned<X509>> found;
  while (X509* each = PEM_read_bio_X509(reader.get(), nullptr, no_passphrase, nullptr))
    found.emplace_back(each, X509_free);
  return found;
}

// Loading these takes far longer than a handshake, so it is done once.
X509_STORE* system_authorities() {
  static const Owned<X509_STORE> store = [] {
    Owned<X509_STORE> loaded{X509_STORE_new(), X509_STORE_free};
    X509_STORE_set_default_paths(loaded.get());
    return loaded;
  }();
  return store.get();
}

void verify_server(SSL_CTX* context, const Endpoint& endpoint) {
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  if (endpoint.ca_pem.empty()) {
    SSL_CTX_set1_cert_store(context, system_authorities());
  } else {
    const std::vector<Owned<X509>> authorities = certificates_in(endpoint.ca_pem);
    require(!authorities.empty(), "the certificate authority is not a PEM certificate");
    for (const Owned<X509>& each : authorities) X509_STORE_add_cert(SSL_CTX_get_cert_store(context), each.get());
  }
  X509_VERIFY_PARAM* check = SSL_CTX_get0_param(context);
  X509_VERIFY_PARAM_set_flags(check, X509_V_FLAG_PARTIAL_CHAIN);  // Like Go, trust an intermediate that is given.
  const std::string& name = server_name(endpoint);
  const int named = is_ip_address(name) ? X509_VERIFY_PARAM_set1_ip_asc(check, name.c_str())
                                        : X509_VERIFY_PARAM_set1_host(check, name.data(), name.size());
  require(named == 1, "the server's name cannot be in a certificate");
}

void present_certificate(SSL_CTX* context, const Endpoint& endpoint) {
  const std::vector<Owned<X509>> chain = certificates_in(endpoint.certificate_pem);
  require(!chain.empty() && SSL_CTX_use_certificate(context, chain.front().get()) == 1,
          "the client certificate is not a usable PEM certificate");
  for (std::size_t i = 1; i < chain.size(); ++i) SSL_CTX_add1_chain_cert(context, chain[i].get());
  const Owned<EVP_PKEY> key{PEM_read_bio_PrivateKey(reader_of(endpoint.key_pem).get(), nullptr, no_passphrase, nullptr),
                            EVP_PKEY_free};
  require(key != nullptr, "the client key is not an unencrypted PEM key");
  require(SSL_CTX_use_PrivateKey(context, key.get()) == 1 && SSL_CTX_check_private_key(context) == 1,
          "the client key does not belong to the client certificate");
}

}  // namespace

const std::string& server_name(const Endpoint& endpoint) {
  return endpoint.tls_server_name.empty() ? endpoint.server.host : endpoint.tls_server_name;
}

TlsContext make_tls_context(const Endpoint& endpoint) {
  TlsContext context{SSL_CTX_new(TLS_client_method()), SSL_CTX_free};
  if (!context) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  if (endpoint.server.tls && !endpoint.skip_verification) verify_server(context.get(), endpoint);
  if (!endpoint.certificate_pem.empty()) present_certificate(context.get(), endpoint);
  return context;
}

}  // namespace poolbook::kube
