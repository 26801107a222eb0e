#include "model/digest.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <stdexcept>

namespace poolbook {
namespace {

void check(int status) {
  if (status != 1) throw std::runtime_error("OpenSSL could not compute SHA-256");
}

// Looking the algorithm up costs more than hashing a short text.
const EVP_MD* sha256_algorithm() {
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return algorithm;
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  check(EVP_DigestInit_ex(context_.get(), sha256_algorithm(), nullptr));
}

Sha256& Sha256::update(std::string_view bytes) {
  check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
  return *this;
}

Digest Sha256::finish(std::string_view ending) const {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> copy{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  Digest digest;
  check(EVP_MD_CTX_copy_ex(copy.get(), context_.get()));
  check(EVP_DigestUpdate(copy.get(), ending.data(), ending.size()));
  check(EVP_DigestFinal_ex(copy.get(), digest.data(), nullptr));
  return digest;
}

Digest digest_of_parts(std::initializer_list<std::string_view> parts) {
  Sha256 hash;
  for (const std::string_view part : parts) hash.update(std::to_string(part.size()) + ':').update(part);
  return hash.finish();
}

std::string_view bytes_of(const Digest& digest) {
  return {reinterpret_cast<const char*>(digest.data()), digest.size()};
}

std::string to_hex(std::string_view bytes) {
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  return fmt::format("{:02x}", fmt::join(first, first + bytes.size(), ""));
}

}  // namespace poolbook
