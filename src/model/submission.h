#pragma once

// What sources hand to the writer, and what they get back.

#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "model/change.h"
#include "model/difference.h"
#include "model/digest.h"
#include "model/errors.h"
#include "model/event.h"

namespace poolbook {

// How an input came, which decides its time and what it says about coverage.
enum class Arrival {
  timed,     // With a time of its own. A timed line covers its source from then on.
  exported,  // As a line of an export, which brings its own coverage.
  watched,   // From a live source, just now. The writer sets its times.
  listed,    // Like `watched`, but from a list: the writer works out whether it is new, changed or made again.
};

[[nodiscard]] inline bool is_live(Arrival arrival) { return arrival == Arrival::watched || arrival == Arrival::listed; }

// An event that is not yet in the log, with all the work done that needs no knowledge of the log.
// Make one with codec/inputs.h.
struct Input {
  Event event;  // The writer sets `seq` and `recorded_at`, and moves `time` up to the clock.
  Arrival arrival = Arrival::timed;
  Change change;
  Sha256 leaf_start;          // Its Merkle leaf, hashed up to the end of the data.
  bool more_follows = false;  // It is of a snapshot that is not yet whole, so it does not start its source's coverage.
  // Versions of a Node that are known to have the same facts share this. A heartbeat has its facts only here.
  std::shared_ptr<const Version> likeness;
  // `packed` is the data as a difference from this guess at the object's last version. It is null without a guess.
  Data packed_against;
  Difference packed;

  [[nodiscard]] bool is_heartbeat() const { return likeness && std::get<Version>(change).facts.index() == 0; }
};

// Names every object of one kind that exists. The writer logs the deletion of any other that it knows.
struct CompleteList {
  std::string source;
  std::string group;
  std::string kind;
  std::optional<std::string> ns;  // Unset for all namespaces.
  std::set<QualifiedName> names;  // For a cloud group, `ns` holds its own source.
  std::optional<Timestamp> time;  // Unset for just now.
  std::string sender;             // For the deletions.
};

// Where a source goes on from after a restart. It is stored together with the inputs before it.
struct Cursor {
  std::string key;
  std::string value;
};

using Item = std::variant<Input, CompleteList, Cursor>;

// Returns null unless the item is a version of an object or of a cloud group.
[[nodiscard]] const Version* version_in(const Item& item);

// Items that are stored together and in order, or not at all.
struct Submission {
  std::vector<Item> items;
  std::size_t ignored = 0;  // Well-formed input of no concern, for the receipt.
  bool refuse_if_all_late = false;
  // The writer asks this just before recording, once all earlier failures are reported. If true, this fails too.
  std::function<bool()> is_withdrawn;
  // If set, it is told how much memory the writer has used for the submission so far. If it throws, none of the
  // submission is stored, and that exception is the outcome.
  std::function<void(std::size_t bytes)> hold_built;
  bool may_use_reserve = false;  // It is part of a pruning, and is stored even while other input waits for room.
  // It is committed by itself, once all before it is stored, and the writer then reloads its state.
  bool forgets_clusters = false;

  [[nodiscard]] std::size_t bytes() const;
};

struct Receipt {
  std::size_t accepted = 0;
  std::size_t duplicates = 0;
  std::size_t ignored = 0;
  std::size_t late = 0;  // Among the accepted.
  Sequence last_seq;

  Receipt& operator+=(const Receipt& later);
};

// A submission with `refuse_if_all_late` held new state, and all of it was from before the clock.
struct AllLateError : InputError {
  using InputError::InputError;
};

// The writer, as sources see it. Thread-safe.
class Sink {
 public:
  using Outcome = std::variant<Receipt, std::exception_ptr>;

  virtual ~Sink() = default;

  // Queues `submission` and returns at once. Calls `done`, on a thread of the writer's and in order, when it is durable
  // and visible to queries, or has failed. To bound memory, a source waits for that before it submits again.
  virtual void submit(Submission submission, std::function<void(Outcome)> done) = 0;

  // Returns the value last stored under a cursor's key, or the empty string.
  [[nodiscard]] virtual std::string cursor(const std::string& key) const = 0;

  // Submits and waits. Throws what the writer reports.
  Receipt store(Submission submission);
};

}  // namespace poolbook
