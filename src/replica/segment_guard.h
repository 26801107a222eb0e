#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace poolbook {

// Decides whether the bucket's answer about a segment's own object counts. A merge deletes that object, and a bucket
// may lose it, so it can be missing though the number is taken, or be a late upload of a process that was frozen.
//
// A merge changes the bucket's change token before it deletes anything, and so does a new writer before it adds to its
// claim. So an unchanged token, read after the answer, shows that neither has happened.
// Any number of requests may overlap. It does no I/O and reads no clock.
class SegmentGuard {
 public:
  enum class Step {
    ask_own_object,  // Read or create it, and then call `on_answered`.
    read_token,
    look_up_merged,  // Find the newest merged object, and call `note_merged` if there is one, then `on_looked_up`.
    // These two end the request.
    own_object_counts,
    merged_object_counts,
  };

  // `number` is the segment's, and `token` is the one that this request has read.
  [[nodiscard]] Step begin(std::uint64_t number) const;
  [[nodiscard]] static Step on_answered() { return Step::read_token; }
  [[nodiscard]] Step on_token(std::uint64_t number, const std::string& token) const;
  [[nodiscard]] Step on_looked_up(std::uint64_t number, std::string token);

  // Notes that all segments up to `last` are in merged objects.
  void note_merged(std::uint64_t last);

  // Returns whether a writer that has read `token` must list the segments after its own last one. If there are any, a
  // number that it found free may have been a hole. If there are none, call `note_own_segment_is_last`.
  [[nodiscard]] bool must_look_for_later(const std::string& token) const { return token != token_as_writer_; }
  void note_own_segment_is_last(const std::string& token) { token_as_writer_ = token; }

 private:
  [[nodiscard]] Step decide(std::uint64_t number) const;

  std::uint64_t last_merged_ = 0;
  std::optional<std::string> token_;            // One that was read before `last_merged_` was looked up.
  std::optional<std::string> token_as_writer_;  // One that was read before the log was seen to end with our segment.
};

}  // namespace poolbook
