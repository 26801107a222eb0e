#include "ingest/kubernetes/coverage_ledger.h"

#include <utility>

#include "codec/inputs.h"

namespace poolbook::kube {

std::optional<Input> CoverageLedger::behind(const std::string& watch, const std::string& reason,
                                            std::optional<Timestamp> last_heard) {
  // A server whose complaint is different each time must not fill the log.
  constexpr std::size_t max_reasons_per_gap = 16;
  behind_.insert(watch);
  const bool opens_gap = std::exchange(logged_covered_, false);
  if (logged_reasons_.size() == max_reasons_per_gap || !logged_reasons_.insert(reason).second) return std::nullopt;
  return source_lost(source_, reason, opens_gap ? last_heard : std::nullopt);
}

std::optional<Input> CoverageLedger::caught_up(const std::string& watch) {
  behind_.erase(watch);
  if (!behind_.empty() || std::exchange(logged_covered_, true)) return std::nullopt;
  logged_reasons_.clear();
  return source_covered(source_);
}

void CoverageLedger::store_failed() {
  logged_covered_ = false;
  logged_reasons_.clear();
}

}  // namespace poolbook::kube
