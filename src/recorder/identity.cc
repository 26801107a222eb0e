#include "recorder/identity.h"

#include "codec/audit.h"
#include "codec/hashes.h"
#include "model/cloud_event.h"

namespace poolbook {
namespace {

constexpr std::size_t longest_number = 20;  // The digits of 64 bits. Only a file can hold a longer resourceVersion.

}  // namespace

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
    const Identity object = identity_from(digest_of_parts({envelope.source, version->id.ns, version->uid}));
    // The identities of one object's versions then sort together, and pack to a third of the size of hashes.
    const std::string& number = version->resource_version;
    return object + (version->deleted ? 'd' : 'v') +
           (number.size() <= longest_number ? number : hash_text(sha256(number)));
  }
  if (envelope.type == EventType::kubernetes_audit) {
    return identity_from(digest_of_parts({name_of(envelope.type), envelope.source, audit_content(*event.data)}));
  }
  return identity_from(digest_of_parts(
      {name_of(envelope.type), envelope.source, format_time(envelope.occurred_at), *event.data, envelope.beside}));
}

Identity identity_in_format1(const Envelope& envelope, const Version& version) {
  return identity_from(digest_of_parts(
      {envelope.source, version.id.ns, version.uid, version.resource_version, version.deleted ? "deleted" : ""}));
}

}  // namespace poolbook
