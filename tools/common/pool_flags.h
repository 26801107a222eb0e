#pragma once

// `--kind` and `--cluster`, which filter lists of pools and choose among pools of one name.

#include "common/command_line.h"
#include "query/pool_choice.h"

namespace poolbook {

struct PoolFlags {
  std::optional<std::string> kind;
  std::optional<std::string> cluster;  // With or without its namespace.

  // For a command that is about one pool.
  void add_flags_to_choose(Command& command);
  // For a command that lists.
  void add_flags_to_filter(Command& command);
  // Throws UsageError unless `kind` is absent or a kind of pool.
  void check() const;
};

// Returns an error that lists the pools of one name, each with the flags that choose it.
[[nodiscard]] UsageError ambiguous_pool(const std::vector<AmbiguousPoolError::Choice>& choices);

}  // namespace poolbook
