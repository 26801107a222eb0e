#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace poolbook {

using Digest = std::array<std::uint8_t, 32>;

// SHA-256 in steps, so that one thread can hash the start of a text and another its end.
class Sha256 {
 public:
  Sha256();
  Sha256& update(std::string_view bytes);
  // The digest of all that was given so far followed by `ending`. Leaves this object as it was.
  [[nodiscard]] Digest finish(std::string_view ending = {}) const;

 private:
  std::shared_ptr<evp_md_ctx_st> context_;  // Copies share it: update only before copying.
};

[[nodiscard]] Digest sha256(std::string_view bytes);

// A digest of a list of texts that differs whenever the list does, wherever its texts are cut.
[[nodiscard]] Digest digest_of_parts(std::initializer_list<std::string_view> parts);

[[nodiscard]] std::string_view bytes_of(const Digest& digest);
[[nodiscard]] std::string to_hex(std::string_view bytes);

}  // namespace poolbook
