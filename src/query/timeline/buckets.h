#pragma once

#include <algorithm>

#include "model/facts.h"
#include "model/time.h"

namespace poolbook {

// A window cut into at most `count` equal parts, which set the resolution of a drawing.
class Buckets {
 public:
  Buckets(Window window, Count count)
      : window_(window),
        count_(count),
        width_(std::max(Duration{1}, (window.to - window.from + Duration{count - 1}) / count)) {}

  [[nodiscard]] Window window() const { return window_; }
  [[nodiscard]] Count count() const { return count_; }
  [[nodiscard]] Duration width() const { return width_; }
  // A time outside the window belongs to the nearest bucket.
  [[nodiscard]] Count index_of(Timestamp time) const {
    return std::clamp<Count>((time - window_.from) / width_, 0, count_ - 1);
  }
  [[nodiscard]] Timestamp start_of(Count index) const { return window_.from + index * width_; }

 private:
  Window window_;
  Count count_;
  Duration width_;
};

}  // namespace poolbook
