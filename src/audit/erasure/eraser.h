#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audit/erasure/plan.h"
#include "audit/signer.h"
#include "model/locked_object.h"
#include "recorder/retention.h"

namespace poolbook {

class Writer;

// Where a log is kept: in a store, or in a bucket. Every call throws StoreError.
class ErasableLog {
 public:
  virtual ~ErasableLog() = default;

  // Returns the whole log as it now stands.
  [[nodiscard]] virtual ReadSnapshot read() = 0;
  // Carries out a plan that has been logged, and finishes any earlier erasure but for its altering of events.
  virtual void rewrite(const ErasurePlan& plan) = 0;
  // Deletes the copies that rewriting has left behind, and returns those that could not be deleted.
  [[nodiscard]] virtual std::vector<LockedObject> remove_old_versions() { return {}; }
};

class ErasableStore final : public ErasableLog {
 public:
  // `writer` is null for a dry run.
  ErasableStore(Store& store, Writer* writer) : store_(store), writer_(writer) {}

  [[nodiscard]] ReadSnapshot read() override { return store_.read(); }
  void rewrite(const ErasurePlan& plan) override;

 private:
  Store& store_;
  Writer* writer_;
};

struct ErasureResult {
  ErasurePlan plan;
  bool is_dry_run = false;
  std::vector<Sequence> erasures;  // The events that logged it.
  std::vector<LockedObject> locked;
  Sequence unfinished;  // An earlier erasure that was cut short, and that this one does not finish.
};

void write_json(JsonWriter& json, const ErasureResult& result);

// Returns what an erasure would alter. Throws InputError if the erasure would be refused for that.
[[nodiscard]] ErasureResult try_erasure(const ErasureRequest& request, ErasableLog& log);

// Logs an erasure and carries it out. Retention then purges the store's files.
struct Eraser {
  Store& store;
  Sink& writer;
  const Signer& signer;
  Retention& retention;
  FingerprintSecret secret;

  // Waits for any pruning or other erasure. Throws InputError if it is refused, as under a legal hold, and then has
  // altered nothing. After a StoreError, the same request finishes it.
  [[nodiscard]] ErasureResult erase(const ErasureRequest& request, const std::string& by, ErasableLog& log) const;
};

}  // namespace poolbook
