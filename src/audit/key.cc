#include "audit/key.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rand.h>

#include <memory>

#include "audit/note.h"
#include "model/base64.h"
#include "model/digest.h"
#include "model/errors.h"

namespace poolbook {
namespace {

constexpr std::size_t ed25519_key_bytes = 32;
constexpr std::size_t ed25519_signature_bytes = 64;
constexpr char ed25519_tag = 1;
constexpr std::string_view secret_prefix = "PRIVATE+KEY+";

using OpensslKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using SignatureContext = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

const unsigned char* octets(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
unsigned char* writable_octets(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

void check_ed25519(int status) {
  if (status != 1) throw std::runtime_error("OpenSSL could not use an Ed25519 key");
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (RAND_priv_bytes(writable_octets(bytes), static_cast<int>(count)) != 1)
    throw std::runtime_error("OpenSSL has no random numbers");
  return bytes;
}

OpensslKey key_from(decltype(EVP_PKEY_new_raw_public_key) make, std::string_view bytes) {
  OpensslKey key{make(EVP_PKEY_ED25519, nullptr, octets(bytes), bytes.size()), EVP_PKEY_free};
  check_ed25519(key ? 1 : 0);
  return key;
}

std::string bytes_from(decltype(EVP_PKEY_get_raw_public_key) get, const OpensslKey& key) {
  std::string bytes(ed25519_key_bytes, '\0');
  std::size_t size = bytes.size();
  check_ed25519(get(key.get(), writable_octets(bytes), &size));
  return bytes;
}

std::string seed_in_pem(std::string_view pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input{BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                                        BIO_free};
  const auto no_password = [](char* /*buffer*/, int /*size*/, int /*writing*/, void* /*user*/) { return -1; };
  const OpensslKey key{PEM_read_bio_PrivateKey(input.get(), nullptr, no_password, nullptr), EVP_PKEY_free};
  ERR_clear_error();  // Or TLS on this thread would take these errors for its own.
  if (!key || EVP_PKEY_get_id(key.get()) != EVP_PKEY_ED25519)
    throw InputError("a signing key is a line that starts with PRIVATE+KEY+, or an unencrypted Ed25519 key in PEM");
  return bytes_from(EVP_PKEY_get_raw_private_key, key);
}

// `<name>+<id>+<base64>`, in which the base64 may hold a plus too.
struct KeyFields {
  std::string name;
  std::string id;
  std::string bytes;

  explicit KeyFields(std::string_view text) {
    const std::size_t first = text.find('+');
    const std::size_t second = first == text.npos ? first : text.find('+', first + 1);
    if (second == text.npos) throw InputError("a key has the form <name>+<id>+<base64>");
    const std::string tagged = from_exact_base64(text.substr(second + 1)).value_or("");
    if (tagged.size() != 1 + ed25519_key_bytes || tagged.front() != ed25519_tag)
      throw InputError("the key's last part is not an Ed25519 key in base64");
    name = text.substr(0, first);
    id = text.substr(first + 1, second - first - 1);
    bytes = tagged.substr(1);
  }

  void check_id(const VerifierKey& key) const {
    if (id != to_hex(key.id())) throw InputError("the key's id does not fit its name and bytes");
  }
};

}  // namespace

VerifierKey::VerifierKey(std::string name, std::string bytes) : name_(std::move(name)), bytes_(std::move(bytes)) {
  if (!is_key_name(name_)) throw InputError("a key's name must be text without a space or a plus, and not empty");
}

VerifierKey VerifierKey::parse(std::string_view text) {
  if (text.starts_with(secret_prefix) || text.starts_with("-----"))
    throw InputError("this is not a verifier key, which is the line that 'poolbook key' prints");
  const KeyFields fields{text};
  VerifierKey key{fields.name, fields.bytes};
  fields.check_id(key);
  return key;
}

std::string VerifierKey::text() const { return label() + '+' + to_base64(ed25519_tag + bytes_); }

std::string VerifierKey::label() const { return name_ + '+' + to_hex(id()); }

std::string VerifierKey::id() const {
  return std::string{bytes_of(Sha256{}.finish(name_ + '\n' + ed25519_tag + bytes_)).substr(0, key_id_bytes)};
}

bool VerifierKey::verifies(std::string_view message, std::string_view signature) const {
  const OpensslKey key = key_from(EVP_PKEY_new_raw_public_key, bytes_);
  const SignatureContext context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  check_ed25519(EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key.get()));
  const int status =
      EVP_DigestVerify(context.get(), octets(signature), signature.size(), octets(message), message.size());
  ERR_clear_error();
  return status == 1;
}

SigningKey::SigningKey(std::string name, std::string seed)
    : seed_(std::move(seed)),
      verifier_(std::move(name),
                bytes_from(EVP_PKEY_get_raw_public_key, key_from(EVP_PKEY_new_raw_private_key, seed_))) {}

SigningKey SigningKey::generate(std::string name) { return {std::move(name), random_bytes(ed25519_key_bytes)}; }

SigningKey SigningKey::parse(std::string_view text, const std::string& default_name) {
  if (!text.starts_with(secret_prefix)) return {default_name, seed_in_pem(text)};
  const KeyFields fields{text.substr(secret_prefix.size())};
  SigningKey key{fields.name, fields.bytes};
  fields.check_id(key.verifier_);
  return key;
}

std::string SigningKey::secret_text() const {
  return fmt::format("{}{}+{}", secret_prefix, verifier_.label(), to_base64(ed25519_tag + seed_));
}

std::string SigningKey::sign(std::string_view message) const {
  const OpensslKey key = key_from(EVP_PKEY_new_raw_private_key, seed_);
  const SignatureContext context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  std::string signature(ed25519_signature_bytes, '\0');
  std::size_t size = signature.size();
  check_ed25519(EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()));
  check_ed25519(EVP_DigestSign(context.get(), writable_octets(signature), &size, octets(message), message.size()));
  return signature;
}

std::string new_origin() { return "poolbook/" + to_hex(random_bytes(12)); }

}  // namespace poolbook
