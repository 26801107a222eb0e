#pragma once

#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/submission.h"

namespace poolbook {

// Nine events in ten are a Node in which only some digits have moved: in its resourceVersion, and in times that no
// rule reads. Such a text is valid JSON with the facts of the one before, so it need not be parsed.
// Holds the last text of each Node that it is shown, as far as there is room. Thread-safe.
class Heartbeats {
 public:
  explicit Heartbeats(std::size_t room_bytes) : room_bytes_(room_bytes) {}

  // Remembers an input from make_input, and sets its `likeness` if heartbeats can follow it.
  void note(Input& input);

  // Returns the input of a modified Node, without its facts, or nothing if `json` is not a heartbeat. `envelope` is
  // called only if the text looks like one.
  [[nodiscard]] std::optional<Input> recognise(std::string_view json,
                                               const std::function<std::optional<Envelope>()>& envelope);

 private:
  struct Stretch {
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  struct LastText {
    Data data;
    std::shared_ptr<const Version> likeness;
    std::vector<Stretch> unread;  // In order.
    Stretch resource_version;
  };

  [[nodiscard]] static std::vector<Stretch> values_of(std::string_view opening, std::string_view json);
  [[nodiscard]] static bool only_digits_moved(const LastText& last, std::string_view json);

  [[nodiscard]] static std::optional<LastText> last_text_of(const Version& version, const Data& data);
  void forget(std::size_t uid);

  const std::size_t room_bytes_;
  std::mutex mutex_;
  std::unordered_map<std::size_t, LastText> by_uid_;  // By its hash: the text that is found is then compared.
  std::size_t bytes_ = 0;
};

// Guesses quickly which object a text is of. The result may be an owner's uid, or empty.
[[nodiscard]] std::string_view first_uid_in(std::string_view json);

}  // namespace poolbook
