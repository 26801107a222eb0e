#include "http/monitoring/exposition.h"

#include <fmt/format.h>

#include <boost/locale/encoding_utf.hpp>
#include <utility>

namespace poolbook {
namespace {

// A sender can name a cluster in a URL, and one byte that is not UTF-8 would have the whole scrape refused.
void append_label_value(std::string& text, const std::string& value) {
  for (const char c : boost::locale::conv::utf_to_utf<char>(value)) {
    if (c == '\\' || c == '"' || c == '\n') text += '\\';
    text += c == '\n' ? 'n' : c;
  }
}

}  // namespace

void Exposition::histogram(std::string_view name, std::string_view help, const Histogram& value,
                           const SeriesLabels& labels) {
  std::string& text = family(name, "histogram", help);
  SeriesLabels of_bucket = labels;
  std::string& bound = of_bucket.emplace_back("le", "").second;
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < value.counts.size(); ++i) {
    count += value.counts[i];
    bound = i < Histogram::bounds_in_seconds.size() ? fmt::to_string(Histogram::bounds_in_seconds[i]) : "+Inf";
    add_sample(text, fmt::format("{}_bucket", name), of_bucket, as_number(count));
  }
  add_sample(text, fmt::format("{}_sum", name), labels, as_number(value.sum));
  add_sample(text, fmt::format("{}_count", name), labels, as_number(count));
}

std::string Exposition::text() const {
  std::string whole;
  for (const auto& [name, text] : families_) whole += text;
  return whole;
}

std::string& Exposition::family(std::string_view name, std::string_view type, std::string_view help) {
  if (const auto known = families_.find(name); known != families_.end()) return known->second;
  return families_[std::string{name}] = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
}

void Exposition::add_sample(std::string& text, std::string_view name, const SeriesLabels& labels, double value) {
  text += name;
  bool has_labels = false;
  for (const auto& [label, content] : labels) {
    if (content.empty()) continue;
    text.append(1, std::exchange(has_labels, true) ? ',' : '{').append(label).append("=\"");
    append_label_value(text, content);
    text += '"';
  }
  fmt::format_to(std::back_inserter(text), "{} {}\n", has_labels ? "}" : "", value);
}

}  // namespace poolbook
