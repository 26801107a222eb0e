#pragma once

// Packed Cap'n Proto messages to and from the bytes of a value. For the store's own sources only.

#include <kj/string.h>

#if defined(__clang__) && !defined(KJ_DISALLOW_COPY_AND_MOVE)
// Cap'n Proto before 1.0 counts on a reversed comparison that Clang, following P2468, does not consider.
namespace kj {
inline bool operator==(const char* a, const StringPtr& b) { return b.operator==(StringPtr{a}); }
inline bool operator!=(const char* a, const StringPtr& b) { return !(a == b); }
}  // namespace kj
#endif

#include <capnp/dynamic.h>
#include <capnp/message.h>
#include <capnp/serialize-packed.h>
#include <kj/debug.h>
#include <kj/io.h>

#include <algorithm>
#include <string>
#include <string_view>

#include "schema/log.capnp.h"
#include "schema/state.capnp.h"

namespace poolbook {

inline capnp::Text::Reader as_text(const std::string& text) { return {text.c_str(), text.size()}; }
inline std::string as_string(capnp::Text::Reader text) { return {text.begin(), text.size()}; }

class MessageBuilder : public capnp::MallocMessageBuilder {
 public:
  MessageBuilder() : MallocMessageBuilder(first_segment_words) {}

  std::string bytes() {
    kj::VectorOutputStream stream{sizeof(capnp::word) * (sizeInWords() + 8)};
    capnp::writePackedMessage(stream, *this);
    return {stream.getArray().asChars().begin(), stream.getArray().size()};
  }

 private:
  static constexpr unsigned first_segment_words = 120;  // Most records fit, and it is quick to clear.
};

// Unpacking copies the words, which also aligns them. Throws kj::Exception, from getters too.
class MessageReader {
 public:
  explicit MessageReader(std::string_view bytes)
      : stream_({reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()}),
        reader_(stream_, {.traversalLimitInWords = std::min(max_words, max_words_per_byte * bytes.size())}) {}

  template <class Root>
  typename Root::Reader root() {
    return reader_.getRoot<Root>();
  }

 private:
  static constexpr std::uint64_t max_words = std::uint64_t{1} << 27;  // A gibibyte: a scope can be a large cluster.
  // Twice what packing can hold. Past that, a few damaged bytes are asking for gigabytes.
  static constexpr std::uint64_t max_words_per_byte = 256;

  kj::ArrayInputStream stream_;
  capnp::PackedMessageReader reader_;
};

}  // namespace poolbook
