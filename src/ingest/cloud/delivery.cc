#include "ingest/cloud/delivery.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <deque>
#include <iomanip>
#include <sstream>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "ingest/cloud/evidence.h"
#include "ingest/files/document.h"
#include "ingest/files/entry_reader.h"
#include "model/base64.h"
#include "model/cloud_event.h"
#include "net/fetch.h"

namespace poolbook {
namespace {

constexpr std::string_view attribute_prefix = "ce-";
constexpr std::string_view validation_type = "Microsoft.EventGrid.SubscriptionValidationEvent";

bool is_valid_json(std::string_view text) try {
  const JsonDocument parsed{text};
  return true;
} catch (const InputError&) {
  return false;
}

std::string_view without_lead(std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return text.substr(std::min(text.find_first_not_of(json_whitespace), text.size()));
}

// Splits a batch into its events, so that a broken one does not stop the others from being read.
std::vector<std::string_view> events_in(std::string_view body) try {
  return without_lead(body).starts_with('[') ? raw_items(without_lead(body)) : std::vector{body};
} catch (const InputError&) {
  return {body};
}

Entry unreadable_part(std::string_view part, std::string_view reason, const Delivery& delivery,
                      const ReadContext& context) {
  return unreadable_message(
      {.content = std::string{part}, .provider = std::string{delivery.provider}, .id = delivery.id}, reason, context);
}

void read_delivered_event(std::string_view event, const Delivery& delivery, const ReadContext& context,
                          std::deque<Entry>& entries) try {
  if (!without_lead(event).starts_with('{') && !without_lead(event).starts_with('[')) {
    throw InputError("expected a JSON object");
  }
  EntryReader reader{memory_bytes(event), context};
  while (std::optional<Entry> entry = reader.next()) entries.push_back(std::move(*entry));
} catch (const InputError& fault) {
  if (!context.keeps_unreadable()) return;
  context.count_items(1);
  entries.push_back(unreadable_part(event, fault.what(), delivery, context));
}

std::deque<Entry> delivered_entries(const Delivery& delivery, const ReadOptions& options) {
  RequestBudget budget{options.hold_bytes, max_unreadable_parts};
  const ReadContext context{.options = options, .now = wall_time(), .keep_unreadable = true, .budget = &budget};
  budget.count_text(delivery.body);
  const std::vector<std::string_view> events = events_in(delivery.body);
  if (events.size() > max_request_items) budget.count_items(events.size());  // Refuses it before any is read.
  std::deque<Entry> entries;
  for (const std::string_view event : events) read_delivered_event(event, delivery, context, entries);
  if (const std::string rest = budget.further_unreadable(); !rest.empty()) {
    entries.push_back(unreadable_part(delivery.body, rest, delivery, context));
  }
  return entries;
}

void warn_operator(const CloudEvent& event) {
  if (event.what == CloudEvent::What::unreadable) {
    spdlog::warn("a message from {} cannot be read, and is kept: {}", printable(event.provider),
                 printable(event.detail));
  } else if (event.provider == "aws" && event.name == "SubscriptionConfirmation") {
    spdlog::warn("SNS asks to confirm a subscription. If you made it, and this is an address of SNS, open {}",
                 printable(event.detail));
  } else if (event.provider == "aws" && event.name == "UnsubscribeConfirmation") {
    spdlog::warn("SNS says that a subscription has ended, and that no more of its events will come");
  }
}

std::string attribute_value(const std::string& header) {
  std::string value = header;
  if (header.size() > 1 && header.starts_with('"') && header.ends_with('"')) {
    std::istringstream{header} >> std::quoted(value);
  }
  return url_decoded(value);
}

void write_cloudevent_data(JsonWriter& json, std::string_view content_type, std::string_view body) {
  if (body.empty()) return;
  if ((content_type.empty() || boost::icontains(content_type, "json")) && is_valid_json(body)) {
    json.member("data", RawJson{body});
  } else if (const std::string text = to_json(body); is_valid_json(text)) {
    json.member("data", RawJson{text});
  } else {
    json.member("data_base64", to_base64(body));
  }
}

std::string unpacked_body(std::string body, const HoldBytes& hold) try {
  RequestBudget budget{hold};
  ByteWindow window{budget.unpacked(body)};
  while (window.extend()) {
  }
  return std::string{window.bytes()};
} catch (const LimitError&) {
  throw;
} catch (const InputError&) {
  return body;  // Its compression is broken, so it is kept as it came.
}

std::vector<std::string> add_delivered(std::deque<Entry> entries, Submission& submission) {
  std::vector<std::string> reasons;
  for (; !entries.empty(); entries.pop_front()) {
    Entry& entry = entries.front();
    auto* input = entry.items.size() == 1 ? std::get_if<Input>(&entry.items.front()) : nullptr;
    if (input == nullptr || class_of(input->event.envelope.type) != EventClass::evidence) {
      ++submission.ignored;
      continue;
    }
    if (const auto* evidence = std::get_if<CloudEvidence>(&input->change)) {
      warn_operator(**evidence);
      if ((*evidence)->what == CloudEvent::What::unreadable) reasons.push_back((*evidence)->detail);
    }
    submission.items.emplace_back(std::move(*input));
  }
  return reasons;
}

}  // namespace

std::vector<std::string> read_delivery(const Delivery& delivery, const ReadOptions& options, Submission& submission) {
  return add_delivered(delivered_entries(delivery, options), submission);
}

void read_queued_message(const Delivery& delivery, Submission& submission) try {
  read_delivery(delivery, {}, submission);
} catch (const LimitError& fault) {
  add_delivered({unreadable_part(delivery.body, fault.what(), delivery, {.now = wall_time()})}, submission);
}

std::string webhook_message(const std::map<std::string, std::string, std::less<>>& headers, std::string body,
                            const HoldBytes& hold) {
  body = unpacked_body(std::move(body), hold);
  const auto found = headers.find("content-type");
  const std::string content_type = found == headers.end() ? "" : found->second;
  const auto is_attribute = [](const auto& header) {
    return header.first.starts_with(attribute_prefix) && header.first != "ce-data" && header.first != "ce-data_base64";
  };
  if (boost::istarts_with(content_type, "application/cloudevents") || std::ranges::none_of(headers, is_attribute)) {
    return body;
  }
  return json_object([&](JsonWriter& json) {
    for (const auto& header : headers) {
      if (is_attribute(header))
        json.member(header.first.substr(attribute_prefix.size()), attribute_value(header.second));
    }
    if (!headers.contains("ce-specversion")) json.member("specversion", "");
    if (!content_type.empty()) json.member("datacontenttype", content_type);
    write_cloudevent_data(json, content_type, body);
  });
}

std::optional<std::string> event_grid_validation_code(std::string_view message) {
  if (message.find(validation_type) == std::string_view::npos || !is_valid_json(message)) return std::nullopt;
  const JsonDocument document{message};
  const std::vector<Json> events = document.root().items();
  if (events.size() != 1 || events.front()["eventType"].text() != validation_type) return std::nullopt;
  const Json code = events.front()["data"]["validationCode"];
  return code.is_string() ? std::optional{code.string()} : std::nullopt;
}

}  // namespace poolbook
