#include "audit/bundle/coverage_check.h"

#include "model/windows.h"

namespace poolbook {

void CoverageCheck::add_event(const Envelope& envelope) { clock_ = std::max(clock_, envelope.time); }

void CoverageCheck::add_span(Json line) {
  if (is_cloud_source(line["coverage"].text())) return;
  (line["covered"].is_true() ? followed_ : gaps_)
      .push_back({line["from"].time().value_or(Timestamp{}), line["to"].time().value_or(Timestamp::max())});
}

WindowCoverage CoverageCheck::finish(const BundleHeader& header) const {
  if (header.coverage) return *header.coverage;
  Window period = header.filter.window;
  if (period.to == Timestamp::max()) period.to = clock_;
  if (period.from == Timestamp{}) {
    const Timestamp first_followed =
        followed_.empty() ? period.to : std::ranges::min(followed_, {}, &Window::from).from;
    period.from = std::max(header.base_time, first_followed);
  }
  std::vector<Window> unrecorded = without(period, followed_);
  unrecorded.insert(unrecorded.end(), gaps_.begin(), gaps_.end());
  unrecorded.push_back({clock_, Timestamp::max()});
  const Duration length = overlap(period, std::move(unrecorded));
  return {.covered = length == Duration{} && !followed_.empty() && period.from <= clock_, .unrecorded = length};
}

}  // namespace poolbook
