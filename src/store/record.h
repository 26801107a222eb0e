#pragma once

#include <string>
#include <string_view>

#include "model/digest.h"
#include "model/event.h"

namespace poolbook {

// An event as it is stored; see schema/log.capnp.
struct Record {
  Envelope envelope;
  Digest leaf{};
  Sequence previous;   // The same object's last version, or zero.
  unsigned depth = 0;  // Zero if `payload` is the data; else it is a difference from `previous`.
  std::string payload;
};

[[nodiscard]] std::string encode_record(const Record& record);
// Throws StoreError if it is damaged.
[[nodiscard]] Record decode_record(Sequence seq, std::string_view bytes);

// `data` as a difference from `base`, and back. The second throws StoreError if the difference is damaged.
[[nodiscard]] std::string difference(std::string_view base, std::string_view data);
[[nodiscard]] std::string apply_difference(std::string_view base, std::string_view difference);

}  // namespace poolbook
