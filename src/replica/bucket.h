#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/errors.h"
#include "net/aws/s3.h"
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

// Reads and writes a log's objects in a bucket. Every call blocks, and throws BucketError or BucketDamage. The calls
// that the log depends on are retried through a brief fault. Thread-safe.
class Bucket {
 public:
  explicit Bucket(const BucketOptions& options);

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] std::map<std::string, std::uint64_t> requests() const { return s3_.requests(); }

  // Throws unless the store refuses to overwrite an object when told so. All safety rests on that.
  void prove_conditional_writes();

  // Returns nothing if the segment is not there.
  [[nodiscard]] std::optional<StoredSegment> segment(std::uint64_t number);
  // Throws BucketDamage if the segment is not there.
  [[nodiscard]] StoredSegment required_segment(std::uint64_t number);
  // Fetches up to `count` consecutive segments in parallel. It returns fewer if the log ends or they are large.
  [[nodiscard]] std::vector<StoredSegment> segments(std::uint64_t first, std::size_t count);
  // Throws if the segment after `last` is missing though later ones are there.
  void check_for_hole(std::uint64_t last);
  // Returns nothing if another writer has taken the segment's number. If this throws, the segment may be there.
  [[nodiscard]] std::optional<SegmentId> append(const Segment& segment);

  // Returns the names of all bases, oldest first.
  [[nodiscard]] std::vector<BaseName> bases();
  [[nodiscard]] std::string base(const BaseName& name);
  void add_base(const BaseName& name, const std::string& bytes);

  // Only an erasure calls these: nothing else overwrites a segment or a base.
  void replace(const Segment& segment);
  void replace_base(const BaseName& name, const std::string& bytes);
  // Returns the last erasure for which all objects have been rewritten, or zero.
  [[nodiscard]] Sequence last_rewritten();
  void note_rewritten(Sequence erasure);
  // Returns the old versions that a versioned bucket has kept of the objects that an erasure overwrote.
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
  // Creates an object, and returns whether `key` holds `bytes` in the end.
  [[nodiscard]] bool create(const std::string& key, const std::string& bytes);

  std::string url_;
  std::optional<aws::ObjectLock> lock_;
  aws::S3 s3_;
};

}  // namespace poolbook
