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

// All that choosing a base takes is in its key.
struct BaseName {
  Sequence last;
  std::uint64_t segment = 0;  // The last that holds nothing after it.
  Timestamp next_time;        // Of the event after it.
};

// A log's objects, by what they are. Every call blocks, and throws BucketError or BucketDamage. Those that the log
// depends on outlast a passing fault. Thread-safe.
class Bucket {
 public:
  explicit Bucket(const BucketOptions& options);

  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] std::map<std::string, std::uint64_t> requests() const { return s3_.requests(); }

  // Throws unless the store refuses to overwrite an object when told so. All safety rests on that.
  void prove_conditional_writes();

  // Unset if it is not there.
  [[nodiscard]] std::optional<StoredSegment> segment(std::uint64_t number);
  // One that must be there.
  [[nodiscard]] StoredSegment required_segment(std::uint64_t number);
  // Up to `count` in a row, fetched side by side: fewer if the log ends, or they are large.
  [[nodiscard]] std::vector<StoredSegment> segments(std::uint64_t first, std::size_t count);
  // Throws if the segment after `last` is missing though later ones are there.
  void check_for_hole(std::uint64_t last);
  // Unset if another has taken its number. If this throws, the segment may be there or not.
  [[nodiscard]] std::optional<SegmentId> append(const Segment& segment);

  // Oldest first.
  [[nodiscard]] std::vector<BaseName> bases();
  [[nodiscard]] std::string base(const BaseName& name);
  void add_base(const BaseName& name, const std::string& bytes);

  // For an erasure, which alone overwrites a segment or a base.
  void replace(const Segment& segment);
  void replace_base(const BaseName& name, const std::string& bytes);
  // The last erasure for which all objects have been rewritten, or zero.
  [[nodiscard]] Sequence last_rewritten();
  void note_rewritten(Sequence erasure);
  // What a bucket with versioning has kept of the objects that were overwritten so.
  [[nodiscard]] std::vector<aws::ObjectVersion> replaced_versions();
  // Returns what protects it, if it is still there.
  [[nodiscard]] std::optional<aws::Protection> remove_version(const aws::ObjectVersion& version);

  // Changes whenever a writer with nothing to log says that it lives.
  [[nodiscard]] std::string heartbeat();
  void beat(const std::string& text);

  // Notes that others leave for the writer.
  void leave_note(const std::string& text);
  // Shows some to `take`, and removes each once that has returned.
  void take_notes(const std::function<void(const std::string&)>& take);

 private:
  // Whether `key` holds `bytes` in the end.
  [[nodiscard]] bool create(const std::string& key, const std::string& bytes);

  std::string url_;
  std::optional<aws::ObjectLock> lock_;
  aws::S3 s3_;
};

}  // namespace poolbook
