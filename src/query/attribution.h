#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>

#include "model/actor.h"
#include "model/change.h"
#include "model/edit.h"
#include "query/cloud_history.h"
#include "store/index/evidence_index.h"
#include "store/log/log.h"

namespace poolbook {

// Limits attribution to what a bundle can carry, so that the answers can be worked out again from the bundle alone.
struct Dependencies {
  Sequence base;                 // Up to this event, only the last version of each live object is read.
  bool has_cloud = true;         // Whether cloud events may be weighed.
  std::set<Sequence> consulted;  // Receives the evidence that is weighed, and the later versions that are looked up.
};

// Works out who did what from the evidence in a snapshot. This class looks things up, and query/actors/ decides. It
// keeps references to `snapshot` and `dependencies`, and is not thread-safe.
class Attribution {
 public:
  explicit Attribution(const ReadSnapshot& snapshot, Dependencies* dependencies = nullptr)
      : snapshot_(snapshot), log_(snapshot), dependencies_(dependencies) {}

  // Returns who changed the given fields (JSON Pointers), or any field, in the version that the event `seq` holds. For
  // a deletion it returns who asked for it, and for an audit entry or a cloud event the user that it names.
  [[nodiscard]] Actor actor_of(Sequence seq, std::span<const std::string_view> fields = {});

  // Returns the cloud's caller where the cloud's records explain the item, and else the writer of the object. An item
  // that is nobody's deed has an unknown actor.
  [[nodiscard]] Actor direct_actor_of(const HistoryItem& item);
  // Returns the same, but looks through the topology controller to whoever edited the Cluster.
  [[nodiscard]] Actor actor_of(const HistoryItem& item);

  // Returns who made the change that closed the action, or nothing while the action is open. One that lapsed was done
  // by nobody, so its actor is unknown.
  [[nodiscard]] std::optional<Actor> closer_of(const Action& action);

  // Returns the object's newest version up to the event `seq`, if that is within the dependencies.
  [[nodiscard]] std::optional<Sequence> version_until(const ObjectId& id, Sequence seq);

 private:
  struct Loaded {
    Event event;
    Version version;
  };

  // A version that has been asked about, and who wrote each set of fields in it.
  struct Examined {
    Loaded loaded;
    std::map<std::vector<std::string>, std::pair<Edit, Actor>> edits;
  };

  [[nodiscard]] static std::vector<std::string_view> fields_of(const HistoryItem& item);
  [[nodiscard]] Examined* examine(Sequence seq);
  [[nodiscard]] const std::pair<Edit, Actor>& edit_and_writer(Examined& version,
                                                              std::span<const std::string_view> fields);
  [[nodiscard]] std::optional<Loaded> object_version(Sequence seq);
  [[nodiscard]] std::optional<Loaded> load_until(const ObjectId& id, Sequence seq);
  [[nodiscard]] std::optional<Loaded> version_before(const Loaded& loaded);
  [[nodiscard]] Edit edit_of(const Loaded& loaded, std::span<const std::string_view> fields);
  [[nodiscard]] Edit deletion_of(const Loaded& loaded);
  [[nodiscard]] std::vector<Edit> edits_until(const ObjectId& id, Sequence last, Timestamp since);
  [[nodiscard]] std::vector<Edit> backlog_around(const ObjectId& id, const Edit& edit);
  [[nodiscard]] std::vector<Write> writes_near(const ObjectId& id, const Edit& edit);
  [[nodiscard]] Actor writer(const ObjectId& id, const Edit& edit);
  [[nodiscard]] Actor writer_behind(const HistoryItem& item, Examined& version);
  [[nodiscard]] Actor cloud_caller(const HistoryItem& item, const Loaded& loaded);
  void note_evidence(const Topic& topic, Window window);

  const ReadSnapshot& snapshot_;
  LogReader log_;
  Dependencies* dependencies_;
  // A few versions of a large pool are behind thousands of items, and must not be parsed again for each. Newest first.
  std::map<std::string, std::list<Examined>> last_examined_by_kind_;
  KnownResizers resizers_;
};

}  // namespace poolbook
