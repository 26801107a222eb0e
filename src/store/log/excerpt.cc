#include "store/log/excerpt.h"

#include <bit>

#include "store/log/log.h"

namespace poolbook {

Excerpt::Excerpt(Head base) : base_{.last = base}, head_(base) { base_.frontier.resize(std::popcount(base.seq.value)); }

void Excerpt::add(const Event& event) {
  if (event.envelope.seq <= base_.last.seq) return put_base_event(writer_.next(), base_.last.seq, event, {});
  put_event(writer_.next(), event, {}, {});
  head_ = {event.envelope.seq, event.envelope.time};
}

Store& Excerpt::finish() {
  put_base(writer_.next(), base_);
  put_cursor(writer_.next(), floor_cursor({.last = base_.last, .is_excerpt = true}));
  put_head(writer_.next(), head_);
  writer_.finish();
  return store_;
}

}  // namespace poolbook
