#pragma once

#include <optional>
#include <set>
#include <span>
#include <string_view>

#include "model/actor.h"
#include "model/change.h"
#include "model/edit.h"
#include "store/index/evidence_index.h"
#include "store/log/log.h"

namespace poolbook {

// Keeps answers to what a bundle can carry, so that they can be worked out again from it alone.
struct Dependencies {
  Sequence base;                 // Of the versions up to this event, only each live object's last is looked at.
  bool has_cloud = true;         // Whether cloud events may be weighed.
  std::set<Sequence> consulted;  // Receives the evidence that is weighed, and the later versions that are looked up.
};

// Says who did what, by all the evidence that a snapshot holds. It looks things up; src/query/actors decides.
// Keeps a reference to `snapshot`, and to `dependencies` if there are any. Not thread-safe.
class Attribution {
 public:
  explicit Attribution(const ReadSnapshot& snapshot, Dependencies* dependencies = nullptr)
      : snapshot_(snapshot), log_(snapshot), dependencies_(dependencies) {}

  // Who made the version of an object that the event `seq` holds: its change of the given fields (JSON Pointers), or
  // of any. For a deletion, who asked for it. For an audit entry or a cloud event, the user that it names.
  [[nodiscard]] Actor actor_of(Sequence seq, std::span<const std::string_view> fields = {});

  // Looks through a controller to the cloud's caller, where the cloud's records explain the item.
  [[nodiscard]] Actor actor_of(const HistoryItem& item);

  // Who made the change that closed the action. Nothing while it is open.
  [[nodiscard]] std::optional<Actor> closer_of(const Action& action);

  // The object's newest version up to the event `seq`, if it is within the dependencies.
  [[nodiscard]] std::optional<Sequence> version_until(const ObjectId& id, Sequence seq);

 private:
  struct Shown {
    Event event;
    Version version;
  };

  [[nodiscard]] std::optional<Shown> object_version(Sequence seq);
  [[nodiscard]] std::optional<Shown> shown_until(const ObjectId& id, Sequence seq);
  [[nodiscard]] std::optional<Shown> version_before(const Shown& shown);
  [[nodiscard]] Edit edit_of(const Shown& shown, std::span<const std::string_view> fields);
  [[nodiscard]] Edit deletion_of(const Shown& shown);
  [[nodiscard]] std::vector<Edit> edits_until(const ObjectId& id, Sequence last, Timestamp since);
  [[nodiscard]] std::vector<Edit> backlog_around(const ObjectId& id, const Edit& edit);
  [[nodiscard]] std::vector<Write> writes_near(const ObjectId& id, const Edit& edit);
  [[nodiscard]] Actor writer(const ObjectId& id, const Edit& edit);
  [[nodiscard]] Actor writer_behind(const HistoryItem& item, const Shown& shown);
  [[nodiscard]] Actor cloud_caller(const HistoryItem& item, const Shown& shown);
  void note_evidence(const Topic& topic, Window window);

  const ReadSnapshot& snapshot_;
  LogReader log_;
  Dependencies* dependencies_;
};

}  // namespace poolbook
