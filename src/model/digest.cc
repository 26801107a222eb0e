#include "model/digest.h"

#include <fmt/ranges.h>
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

EVP_MD_CTX* spare_context() {
  thread_local const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  return context.get();
}

Digest finish_spare(std::string_view ending) {
  Digest digest;
  check(EVP_DigestUpdate(spare_context(), ending.data(), ending.size()));
  check(EVP_DigestFinal_ex(spare_context(), digest.data(), nullptr));
  return digest;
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
  check(EVP_MD_CTX_copy_ex(spare_context(), context_.get()));
  return finish_spare(ending);
}

Digest sha256(std::string_view bytes) {
  check(EVP_DigestInit_ex(spare_context(), sha256_algorithm(), nullptr));
  return finish_spare(bytes);
}

Digest digest_of_parts(std::initializer_list<std::string_view> parts) {
  std::string all;
  all.reserve(128);
  for (const std::string_view part : parts) all.append(std::to_string(part.size())).append(1, ':').append(part);
  return sha256(all);
}

std::string_view bytes_of(const Digest& digest) {
  return {reinterpret_cast<const char*>(digest.data()), digest.size()};
}

std::string to_hex(std::string_view bytes) {
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  return fmt::format("{:02x}", fmt::join(first, first + bytes.size(), ""));
}

}  // namespace poolbook
