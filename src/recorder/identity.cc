#include "recorder/identity.h"

#include "codec/audit.h"
#include "model/cloud_event.h"

namespace poolbook {

bool is_numbered(const Version& version) { return !version.uid.empty() && !version.resource_version.empty(); }

std::optional<Identity> identity_of(const Event& event, const Change& change) {
  const Envelope& envelope = event.envelope;
  if (class_of(envelope.type) == EventClass::derived) return std::nullopt;
  if (const auto* evidence = std::get_if<CloudEvidence>(&change)) {
    return identity_from(digest_of_parts({name_of(envelope.type), (*evidence)->fingerprint}));
  }
  const auto* version = std::get_if<Version>(&change);
  if (version != nullptr && is_numbered(*version)) {
    // With the namespace, so that a sender in one cannot have a version in another taken for a duplicate.
    return identity_from(digest_of_parts(
        {envelope.source, version->id.ns, version->uid, version->resource_version, version->deleted ? "deleted" : ""}));
  }
  if (envelope.type == EventType::kubernetes_audit) {
    return identity_from(digest_of_parts({name_of(envelope.type), envelope.source, audit_content(*event.data)}));
  }
  return identity_from(digest_of_parts(
      {name_of(envelope.type), envelope.source, format_time(envelope.occurred_at), *event.data, envelope.beside}));
}

}  // namespace poolbook
