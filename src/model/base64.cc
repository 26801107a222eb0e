#include "model/base64.h"

#include <openssl/evp.h>

namespace poolbook {
namespace {

// Both of OpenSSL's functions have this form, and end what they write with up to one NUL.
std::optional<std::string> convert(decltype(EVP_EncodeBlock) function, std::string_view input, std::size_t room) {
  std::string output(room + 1, '\0');
  const int size = function(reinterpret_cast<unsigned char*>(output.data()),
                            reinterpret_cast<const unsigned char*>(input.data()), static_cast<int>(input.size()));
  if (size < 0) return std::nullopt;
  output.resize(static_cast<std::size_t>(size));
  return output;
}

}  // namespace

std::string to_base64(std::string_view bytes) { return *convert(EVP_EncodeBlock, bytes, (bytes.size() + 2) / 3 * 4); }

std::optional<std::string> from_base64(std::string_view text) {
  // OpenSSL passes over these at the end, where they would hide the padding.
  text = text.substr(0, text.find_last_not_of(" \t\r\n-") + 1);
  if (text.empty()) return std::string{};
  std::optional<std::string> bytes = convert(EVP_DecodeBlock, text, text.size());
  // OpenSSL decodes padding as zeros.
  const std::size_t padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  if (bytes) bytes->resize(bytes->size() - padding);
  return bytes;
}

}  // namespace poolbook
