#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "model/errors.h"
#include "net/aws/s3.h"
#include "replica/segment_guard.h"
#include "store/log/bucket_format.h"

namespace poolbook {

// The bucket refused a request, or gave no answer.
struct BucketError : StoreError {
  BucketError(const std::string& message, bool passing) : StoreError(message), may_pass(passing) {}
  bool may_pass;
};

// What the bucket holds is not a log, or not the one that it held.
struct BucketDamage : StoreError {
  using StoreError::StoreError;
};

// What was asked for lies before the start of the bucket's log.
struct BucketPruned : StoreError {
  using StoreError::StoreError;
};

struct BucketOptions {
  aws::S3Location location;
  bool use_instance_metadata = false;
  std::optional<aws::ObjectLock> lock;  // For segments and bases.
};

struct StoredSegment {
  SegmentId id;
  Segment segment;
};

// The key of a base, which holds all that is needed to choose one.
struct BaseName {
  Sequence last;
  std::uint64_t segment = 0;  // The last that holds nothing after it.
  Timestamp next_time;        // Of the event after it.
};

// The key of a merged object. Each starts where the one before ends, so only one can ever follow another.
struct MergedName {
  std::uint64_t first = 0;    // Of its segments.
  std::uint64_t ordinal = 0;  // Counts the merged objects from 1, so that a listing shows if one is lost.
};

// How far the log has been merged. Zeros mean not at all.
struct MergedEnd {
  MergedName name;
  SegmentId last;
};

// Reads and writes a log's objects in a bucket. Every call blocks, and throws BucketError, BucketDamage or
// BucketPruned. The calls that the log depends on are retried through a brief fault. Thread-safe.
//
// Merging deletes a segment's own object, so a process that was frozen can create that object again. It never counts:
// every read and every append checks afterwards whether the number has been merged, and then goes by the merged object.
// Nor does an append count that fills the place of a lost segment.
class Bucket {
 public:
  explicit Bucket(const BucketOptions& options);

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] std::map<std::string, std::uint64_t> requests() const { return s3_.requests(); }

  // Throws unless the store refuses to overwrite an object when told so. All safety rests on that.
  void prove_conditional_writes();

  // Returns nothing if the log does not reach that far.
  [[nodiscard]] std::optional<StoredSegment> segment(std::uint64_t number);
  // Throws BucketDamage if the segment is not there.
  [[nodiscard]] StoredSegment required_segment(std::uint64_t number);
  // Returns whether the number is taken, even if that segment has been pruned.
  [[nodiscard]] bool has_segment(std::uint64_t number);
  // Returns whether the log goes on after `own`, which must be a segment that this process has appended.
  [[nodiscard]] bool goes_on_after(std::uint64_t own);
  // Fetches `count` consecutive segments in parallel. It returns fewer if the log ends or they are large. If `first` is
  // in a merged object, it returns all the rest of that object instead.
  [[nodiscard]] std::vector<StoredSegment> segments(std::uint64_t first, std::size_t count);
  // Throws if the segment after `last` is missing though later ones are there.
  void check_for_hole(std::uint64_t last);
  // Returns nothing if another writer has taken the segment's number. If this throws, the segment may be there.
  [[nodiscard]] std::optional<SegmentId> append(const Segment& segment);
  // A new writer calls this after its claim, and before it appends more. SegmentGuard says why.
  void change_token();

  // Returns the numbers of the first `limit` segments after `after` that have an object of their own.
  [[nodiscard]] std::vector<std::uint64_t> segment_numbers(std::uint64_t after, std::size_t limit);
  // Returns the newest `limit` merged objects that start at or before the segment `until`, newest first.
  [[nodiscard]] std::vector<MergedName> merged_names(std::uint64_t until, std::size_t limit);
  // No segment after the returned one had been deleted when the call began. It usually takes one small GET.
  [[nodiscard]] MergedEnd merged_end();
  // Merges at most `count` segments after `end` into one object, which gets their Object Lock, and deletes their own.
  // Returns false if another process has merged them first.
  [[nodiscard]] bool merge(const MergedEnd& end, std::size_t count);
  // Deletes the own objects of the merged segments from `first` on.
  void remove_merged_segments(std::uint64_t first);

  // Returns the base that the log starts from, or nothing if it has never been pruned here.
  [[nodiscard]] std::optional<BaseName> start();
  // Makes the log start from this base, unless it starts later already.
  void set_start(const BaseName& name);
  // Deletes the bases and the merged objects that lie wholly before the start.
  void remove_pruned();

  // Returns the names of the bases from the start on, oldest first.
  [[nodiscard]] std::vector<BaseName> bases();
  [[nodiscard]] std::string base(const BaseName& name);
  void add_base(const BaseName& name, const std::string& bytes);

  // Only an erasure calls these: nothing else overwrites a segment or a base.
  // `alter` sees each segment in the object that holds `number`, and returns whether it changed it. Returns the first
  // number in that object.
  std::uint64_t alter_segments(std::uint64_t number, const std::function<bool(Segment&)>& alter);
  void replace_base(const BaseName& name, const std::string& bytes);
  // Returns the last erasure for which all objects have been rewritten, or zero.
  [[nodiscard]] Sequence last_rewritten();
  void note_rewritten(Sequence erasure);
  // Returns the old versions that a versioned bucket has kept of what an erasure has altered or a pruning dropped.
  [[nodiscard]] std::vector<aws::ObjectVersion> replaced_versions();
  // Deletes a version, or returns why the bucket refuses.
  [[nodiscard]] std::optional<LockedObject> remove_version(const aws::ObjectVersion& version);

  // A writer with nothing to log changes the keepalive object, to show that it is alive.
  [[nodiscard]] std::string keepalive();
  void write_keepalive(const std::string& text);

  // Leaves a note for the writer.
  void leave_note(const std::string& text);
  // Shows some of the notes to `take`, and removes each once `take` has returned.
  void take_notes(const std::function<void(const std::string&)>& take);

 private:
  // The segments in one object, or in several, with the bytes and the lock of each.
  struct Fetched {
    std::vector<StoredSegment> segments;
    std::vector<aws::Object> objects;
  };

  // Calls `ask`, a request for a segment's own object, unless that segment is known to be merged. Returns the change
  // token that was read after the answer, or nothing if the answer does not count, as SegmentGuard decides.
  [[nodiscard]] std::optional<std::string> ask_own_object(std::uint64_t number, const std::function<void()>& ask);
  [[nodiscard]] bool has_own_object(std::uint64_t number);
  [[nodiscard]] bool has_later_segment(std::uint64_t own, const std::string& token);
  // Deletes our upload and returns false if it has taken the place of a lost segment.
  [[nodiscard]] bool keep_unless_in_hole(const SegmentId& id, const std::string& token);
  void look_up_merged_end();
  [[nodiscard]] Fetched fetch_unmerged(std::uint64_t first, std::size_t count);
  // Returns no segments if the object is not there.
  [[nodiscard]] Fetched fetch_merged(const MergedName& name);
  // Fetches the merged object that holds a segment.
  [[nodiscard]] std::pair<MergedName, Fetched> fetch_holder(std::uint64_t number);
  [[nodiscard]] MergedEnd known_merged_end() const;
  void note_merged_end(const MergedEnd& end);
  [[nodiscard]] std::vector<BaseName> base_names_in(const std::string& folder);
  [[nodiscard]] std::vector<aws::ObjectVersion> replaced_segment_versions(std::uint64_t first_kept);

  // Returns the lock for an object that is written now.
  [[nodiscard]] aws::ObjectProtection new_protection() const;
  // Returns the lock for an object that takes the place of these: the strictest that they have, or should have had.
  [[nodiscard]] aws::ObjectProtection inherited_protection(const Fetched& parts) const;
  // Creates an object, and returns whether `key` holds `bytes` in the end.
  [[nodiscard]] bool create(const std::string& key, const std::string& bytes, const aws::ObjectProtection& protection);
  void remove_all(const std::vector<std::string>& keys);

  std::string url_;
  std::optional<aws::ObjectLock> lock_;
  aws::S3 s3_;

  mutable std::mutex mutex_;  // For what follows. It is never held while the bucket is asked.
  MergedEnd merged_end_;
  SegmentGuard guard_;
};

}  // namespace poolbook
