#pragma once

#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/submission.h"

namespace poolbook {

// Most events are a Node in which only some digits have moved: in its resourceVersion, and in times that no
// rule reads. Such a text is valid JSON with the facts of the one before, so it need not be parsed.
// Holds the last text of each Node that it is shown, as far as there is room. Thread-safe.
class Heartbeats {
 public:
  explicit Heartbeats(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  // Does what the function make_input does, but a heartbeat's input has its facts only in its `likeness`.
  [[nodiscard]] std::optional<Input> make_input(Envelope envelope, std::string_view json, Arrival arrival);
  void clear();

 private:
  struct ByteRange {
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  struct LastText {
    Data data;
    std::shared_ptr<const Version> likeness;
    std::vector<ByteRange> unread;  // The values that no rule reads, in order.
    ByteRange resource_version;
  };

  [[nodiscard]] static std::vector<ByteRange> values_of(std::string_view opening, std::string_view json);
  [[nodiscard]] static bool only_digits_moved(const LastText& last, std::string_view json);

  [[nodiscard]] static std::optional<LastText> last_text_of(const Version& version, const Data& data);
  // Remembers an input, and sets its `likeness` if heartbeats can follow it.
  void note(Input& input);
  [[nodiscard]] std::optional<Input> recognise(const Envelope& envelope, std::string_view json, Arrival arrival);
  void forget(std::size_t uid);

  const std::size_t max_bytes_;
  std::mutex mutex_;
  std::unordered_map<std::size_t, LastText> by_uid_;  // By the uid's hash, since the text is compared anyway.
  std::size_t bytes_ = 0;
};

// Asks `heartbeats`, unless that is null.
[[nodiscard]] std::optional<Input> make_input(Envelope envelope, std::string_view json, Arrival arrival,
                                              Heartbeats* heartbeats);

// Guesses quickly which object a text is of. The result may be an owner's uid, or empty.
[[nodiscard]] std::string_view first_uid_in(std::string_view json);

}  // namespace poolbook
