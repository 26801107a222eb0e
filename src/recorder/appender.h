#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/submission.h"
#include "recorder/indexer.h"
#include "store/log/log.h"

namespace poolbook {

// An object's newest version.
struct LastVersion {
  Predecessor stored;
  Timestamp occurred_at;  // No later than its time in the log, whatever its sender claimed.
  std::string uid;
  std::string resource_version;
  bool deleted = false;
  std::shared_ptr<const Version> likeness;  // As in Input.
};

// Builds the next commit: events, the events that the rules derive from them, and their indexes. Its lookups also see
// uncommitted events. Not thread-safe. After any exception it no longer matches the store, and must be replaced.
class Appender {
 public:
  explicit Appender(Store& store);

  [[nodiscard]] Head head() const { return indexer_.head(); }
  [[nodiscard]] const State& state() const { return indexer_.state(); }
  [[nodiscard]] const Engine& engine() const { return indexer_.engine(); }
  [[nodiscard]] const ReadSnapshot& committed() const { return snapshot_; }

  [[nodiscard]] bool has(const Identity& identity) const;
  // Returns null if the object was never seen.
  [[nodiscard]] const LastVersion* last_version(const ObjectId& id);
  // Returns the object's data at that time, or null if it did not exist.
  [[nodiscard]] Data data_at(const ObjectId& id, Timestamp time) const;

  // Appends the events of any deadlines that are due by the input's time, then the input, and then the events that
  // the rules derive from it. The input's time must not be before the clock.
  void append(Input input, std::optional<Identity> identity);
  // Makes an input that is not appended count as one that the log has.
  void note_identity(Identity identity);
  void set_cursor(const Cursor& cursor) { put_cursor(batch_, cursor); }

  // Estimates the memory needed to build and write the commit. The estimate only grows within one commit.
  // What deadlines caused is left out: it falls due whichever input moves the clock. Instead, an input that gives a
  // health check more targets counts for what their timeouts may build.
  [[nodiscard]] std::size_t built_bytes() const;

  // Ends a commit and returns its batch, or nothing if it is empty. The next can be built while this one is written.
  [[nodiscard]] std::optional<Batch> seal();
  // Call this once the store has committed the batch, and before the next `seal`.
  void confirm();

 private:
  struct PendingVersion {
    const ObjectId* id;
    Timestamp time;
    Data data;  // Null for a deletion.
  };

  struct HashOfName {
    std::size_t operator()(const ObjectId& id) const {
      constexpr std::hash<std::string> hash;
      return hash(id.name) ^ (hash(id.ns) << 1) ^ (hash(id.source) << 2);
    }
  };

  // What one commit adds to the store, for as long as `snapshot_` does not show it.
  struct Pending {
    std::vector<PendingVersion> versions;
    boost::unordered_flat_set<Identity, std::hash<Identity>> identities;
  };

  void append_proposals(std::vector<Proposal> proposals);
  [[nodiscard]] std::vector<Proposal> append_one(Input input, const std::optional<Identity>& identity);
  [[nodiscard]] Predecessor follow_version(Input& input);
  [[nodiscard]] std::size_t used_bytes() const;

  Store& store_;
  ReadSnapshot snapshot_;
  Indexer indexer_;
  Batch batch_;
  std::size_t bytes_of_deadlines_ = 0;  // Of `used_bytes`, in this commit.
  std::size_t targets_added_ = 0;
  Sequence last_erasure_;
  std::unordered_map<ObjectId, LastVersion, HashOfName> last_versions_;
  Pending sealed_;
  Pending building_;
};

}  // namespace poolbook
