#include "common/pool_flags.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace poolbook {

void PoolFlags::add_flags_to_choose(Command& command) {
  command.flag("--kind", "KIND", kind, "The pool's kind, if several pools have its name");
  command.flag("--cluster", "CLUSTER", cluster, "The pool's cluster, if several pools have its name");
}

void PoolFlags::add_flags_to_filter(Command& command) {
  command.flag("--kind", "KIND", kind, "Only pools of this kind, such as MachineDeployment or NodePool");
  command.flag("--cluster", "CLUSTER", cluster, "Only this cluster's, as NAME or NS/NAME");
}

void PoolFlags::check() const {
  if (kind) check_flags([&] { check_pool_kind(*kind); });
}

UsageError ambiguous_pool(const std::vector<AmbiguousPoolError::Choice>& choices) {
  constexpr std::size_t most_listed = 10;
  std::vector<std::string> listed;
  listed.reserve(most_listed + 1);
  for (const AmbiguousPoolError::Choice& choice : choices | std::views::take(most_listed)) {
    const std::string& kind = choice.pool.kind;
    const std::string& cluster = choice.cluster.name;
    if (std::ranges::count(choices, kind, [](const auto& each) { return each.pool.kind; }) == 1) {
      listed.push_back(fmt::format("--kind {} (in cluster {})", kind, cluster));
    } else if (std::ranges::count(choices, choice.cluster, &AmbiguousPoolError::Choice::cluster) == 1) {
      listed.push_back(fmt::format("--cluster {} (a {})", cluster, kind));
    } else {
      listed.push_back(fmt::format("--kind {} --cluster {}", kind, cluster));
    }
  }
  if (choices.size() > most_listed) listed.emplace_back("others that 'poolbook pools' lists");
  return UsageError{fmt::format("{} pools are called {}; choose one with {}", choices.size(),
                                choices.front().pool.text(), fmt::join(listed, ", or "))};
}

}  // namespace poolbook
