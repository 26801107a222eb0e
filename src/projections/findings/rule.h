#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "projections/situation.h"
#include "projections/turn.h"

namespace poolbook {

// Something that is wrong now. It becomes a finding once it has stood for its rule's wait.
struct Symptom {
  Subject subject;
  std::string summary;
  std::vector<Sequence> evidence;
  std::optional<Timestamp> since;    // By default, since the rule began to report it with this fingerprint.
  std::string fingerprint;           // A change in it is progress, which starts the wait again.
  std::optional<Duration> wait;      // In place of the rule's.
  std::optional<Severity> severity;  // In place of the rule's.
  std::optional<std::string> pool;   // A bare name. By default the pool whose rule it is.
  std::string occasion;              // Tells apart findings about one subject, where each occurrence is one of its own.
};

// Unset when a source that would tell is not being followed: nothing then opens or closes.
using Symptoms = std::optional<std::vector<Symptom>>;
inline const Symptoms no_symptoms{std::in_place};
[[nodiscard]] inline Symptoms one_symptom(Symptom symptom) { return std::vector<Symptom>{std::move(symptom)}; }

// The setting `findings.<Type>.<name>`: a duration, or a number if its default is one.
struct Threshold {
  std::string_view name;
  std::string_view usual;
};

struct FindingType {
  std::string_view name;
  Severity severity = Severity::warning;
  std::string_view after;  // The default of its wait.
  std::vector<Threshold> thresholds;
};

// What one rule has to work with, for one owner.
class Inquiry {
 public:
  Inquiry(const FindingType& type, const Subject& owner, Turn& turn) : type_(type), owner_(owner), turn_(turn) {}

  [[nodiscard]] const Subject& owner() const { return owner_; }
  [[nodiscard]] Sequence cause() const { return turn_.cause(); }

  // `after`, or one of the type's thresholds.
  [[nodiscard]] Duration duration(std::string_view threshold) const;
  [[nodiscard]] Count count(std::string_view threshold) const;

  // The rule's own memory: lists of marks by name, oldest first.
  [[nodiscard]] const std::vector<Mark>& marks(std::string_view tally) const;
  void set_marks(std::string_view tally, std::vector<Mark> marks);
  // Adds a mark, and drops those that are older than `keep` but the last of them.
  void add_mark(std::string_view tally, Mark mark, Duration keep);
  // The marks of the last `window`. The rule runs again when the oldest leaves it.
  [[nodiscard]] std::vector<Mark> recent_marks(std::string_view tally, Duration window);
  // Whether `end` is still to come, in which case the rule runs again then.
  [[nodiscard]] bool lasts_until(Timestamp end);

  // Where the memory of this rule and owner is kept.
  [[nodiscard]] std::string memory_key() const;

 private:
  [[nodiscard]] std::string_view setting(std::string_view threshold) const;

  const FindingType& type_;
  const Subject& owner_;
  Turn& turn_;
};

// One type of finding. It states what is wrong now; the ledger turns that into opened and closed findings.
template <class Situation>
struct FindingRule {
  FindingType type;
  Symptoms (*examine)(const Situation& situation, Inquiry& inquiry);
};

// What the keys of all memory about an owner start with.
[[nodiscard]] std::string owner_key(std::string_view kind, const std::string& name);

[[nodiscard]] std::vector<Sequence> evidence_of(const std::vector<Mark>& marks);

}  // namespace poolbook
