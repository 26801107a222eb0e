#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "projections/situation.h"

namespace poolbook {

// An action that is due.
struct Need {
  Subject target;
  std::string pool;  // A bare name, or empty.
  std::string reason;
  std::string message;
  Remedy remedy;
  Sequence cause;  // Named if no change of an object made the rules run.
};

// What became of an open action that is no longer due.
enum class Fate {
  done,
  lapsed,
  unknown,  // A source that would tell is not being followed. The action stays as it is.
};

// One type of action. It states what is due now; the ledger turns that into opened and closed actions.
template <class Situation>
struct ActionRule {
  std::string_view type;
  Duration grace;  // How long it may stand open, by default, before it is overdue.
  std::vector<Need> (*due)(const Situation& situation);
  Fate (*fate)(const Action& action, const Situation& situation);
};

inline constexpr std::chrono::minutes usual_grace{2};

}  // namespace poolbook
