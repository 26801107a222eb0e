#include "audit/bundle/register_check.h"

#include <fmt/core.h>

#include "audit/exports/change_register.h"
#include "audit/exports/intent.h"
#include "codec/changes.h"
#include "recorder/indexer.h"

namespace poolbook {
namespace {

bool bears_on_register(const Event& event) {
  const Envelope& envelope = event.envelope;
  if (class_of(envelope.type) == EventClass::evidence || envelope.type == EventType::settings_changed) return true;
  if (class_of(envelope.type) != EventClass::version || envelope.source != management_source) return false;
  const ObjectId id = std::get<Version>(decode_change(event)).id;
  return governed_as(id.group, id.kind) != Governed::nothing;
}

}  // namespace

void RegisterCheck::add_event(const Event& event) {
  if (bears_on_register(event)) excerpt_.add(event);
}

void RegisterCheck::finish(Report& report) {
  if (header_.registered_by != register_version) {
    report.notes.emplace_back(
        "its register is as signed, but was not worked out again: another release's rules made it");
    return;
  }
  Store& store = excerpt_.finish();
  rebuild_indexes(store);
  Dependencies dependencies{.base = header_.filter.after, .has_cloud = header_.filter.visible.is_whole()};
  std::size_t count = 0;
  std::optional<std::string> first_wrong;
  const auto compare = [&](std::string_view csv) {
    if (!first_wrong && (count >= stated_.size() || stated_[count] != Sha256{}.finish(csv)))
      first_wrong = fmt::format("in place {} they give {}", count + 1, csv.substr(0, csv.find("\r\n")));
    ++count;
  };
  write_register(store.read(), by_seqs(header_.filter), compare, &dependencies);
  if (!first_wrong && count < stated_.size()) first_wrong = fmt::format("they give nothing in place {}", count + 1);
  if (first_wrong) report.damage.push_back({"its register does not follow from its events: " + *first_wrong});
}

}  // namespace poolbook
