#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "recorder/histogram.h"

namespace poolbook {

// A label with an empty value is left out, which means the same to Prometheus.
using SeriesLabels = std::vector<std::pair<std::string_view, std::string>>;

// Collects series in any order, and writes them in Prometheus's text format. A metric's first help is the one used.
class Exposition {
 public:
  static constexpr std::string_view content_type = "text/plain; version=0.0.4; charset=utf-8";

  void gauge(std::string_view name, std::string_view help, auto value, const SeriesLabels& labels = {}) {
    add_sample(family(name, "gauge", help), name, labels, as_number(value));
  }
  void counter(std::string_view name, std::string_view help, auto value, const SeriesLabels& labels = {}) {
    add_sample(family(name, "counter", help), name, labels, as_number(value));
  }
  void histogram(std::string_view name, std::string_view help, const Histogram& value, const SeriesLabels& labels = {});

  [[nodiscard]] std::string text() const;

 private:
  // Times are in seconds.
  static double as_number(Duration duration) { return std::chrono::duration<double>{duration}.count(); }
  static double as_number(Timestamp time) { return as_number(time.time_since_epoch()); }
  static double as_number(std::integral auto number) { return static_cast<double>(number); }

  std::string& family(std::string_view name, std::string_view type, std::string_view help);
  static void add_sample(std::string& text, std::string_view name, const SeriesLabels& labels, double value);

  std::map<std::string, std::string, std::less<>> families_;
};

}  // namespace poolbook
