#pragma once

#include <map>
#include <vector>

#include "audit/erasure/record.h"
#include "audit/trust.h"

namespace poolbook {

// Checks each event that is marked as altered against the erasure that it names, so that the mark cannot hide any other
// change. Pure. Its memory grows with the altered events alone.
class ErasureCheck {
 public:
  // Takes events in the order of the log. Some may be left out.
  void add(const Event& event);

  // Returns the first altered event whose erasure has not come yet, if any.
  [[nodiscard]] std::optional<Sequence> first_unexplained() const;
  // Returns whether an erasure has stated this hash for the base that follows `last`.
  [[nodiscard]] bool has_altered_base(Sequence last, const Digest& hash) const;

  // Puts the erasures and any damage into the report. Call it once `report.proved` is known: an erasure that no trusted
  // checkpoint covers needs the signature of a trusted key. `whole_after` is where the events without holes started, if
  // they did.
  void finish(const Trust& trust, std::optional<Sequence> whole_after, Report& report) const;

 private:
  struct Mark {
    Sequence erasure;
    Digest line;
    bool is_explained = false;
  };

  void add_erasure(const Event& event);

  std::map<Sequence, Mark> marks_;
  std::map<Sequence, ErasureRecord> erasures_;
  std::vector<Damage> damage_;
  Sequence last_;
};

// Returns the Merkle leaf of an event that was read from this line.
[[nodiscard]] Digest leaf_of_line(const Event& event, std::string_view line);

}  // namespace poolbook
