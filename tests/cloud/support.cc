#include "cloud/support.h"

#include <stdexcept>

namespace poolbook {

std::vector<CloudEvent> events_of(const Submission& submission) {
  std::vector<CloudEvent> events;
  events.reserve(submission.items.size());
  for (const Item& item : submission.items) events.push_back(*std::get<CloudEvidence>(std::get<Input>(item).change));
  return events;
}

std::vector<CloudEvent> events_of(std::string_view body) { return events_of(read_body(body, {})); }

CloudEvent event_of(std::string_view body) {
  const std::vector<CloudEvent> events = events_of(body);
  if (events.size() != 1) throw std::logic_error(std::to_string(events.size()) + " events in " + std::string{body});
  return events.front();
}

bool is_ignored(std::string_view body) {
  const Submission submission = read_body(body, {});
  return submission.items.empty() && submission.ignored == 1;
}

std::string with(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace poolbook
