#include <fmt/core.h>

#include "audit/merkle.h"
#include "audit/signer.h"
#include "codec/hashes.h"
#include "http/routes.h"

namespace poolbook {
namespace {

Response note_reply(std::string text) { return {.content_type = "text/plain; charset=utf-8", .body = std::move(text)}; }

Response proof_reply(const Proof& proof) {
  return json_reply([&](JsonWriter& json) { write_hashes(json.key("hashes"), proof); });
}

// `bound` says what `most` is.
std::uint64_t count_within(const Call& call, std::string_view parameter, std::uint64_t most, std::string_view bound) {
  const std::optional<std::uint64_t> count = call.number(parameter);
  if (!count) throw InputError(fmt::format("'{}' is required", parameter));
  if (*count > most) throw InputError(fmt::format("'{}' is {}, but {} is {}", parameter, *count, bound, most));
  return *count;
}

std::uint64_t tree_size(const Call& call, std::string_view parameter) {
  return count_within(call, parameter, call.snapshot.head().seq.value, "the log's size");
}

Response get_checkpoint(const Call& call) { return note_reply(signer_of(call).newest_checkpoint(call.snapshot)); }

Response get_verifier_key(const Call& call) { return note_reply(signer_of(call).verifier_key().text() + '\n'); }

Response prove_inclusion(const Call& call) {
  const std::uint64_t size = tree_size(call, "size");
  const std::uint64_t seq = count_within(call, "seq", size, "'size'");
  if (seq == 0) throw InputError("'seq' starts at 1");
  return proof_reply(inclusion_proof(subtrees_of(call.snapshot), seq - 1, size));
}

Response prove_consistency(const Call& call) {
  const std::uint64_t new_size = tree_size(call, "newSize");
  const std::uint64_t old_size = count_within(call, "oldSize", new_size, "'newSize'");
  return proof_reply(consistency_proof(subtrees_of(call.snapshot), old_size, new_size));
}

}  // namespace

const Signer& signer_of(const Call& call) {
  if (call.service.signer == nullptr) throw HttpError(503, "this process signs nothing");
  return *call.service.signer;
}

Handlers proof_routes() {
  return {{"checkpoint", get_checkpoint},
          {"key", get_verifier_key},
          {"inclusionProof", prove_inclusion},
          {"consistencyProof", prove_consistency}};
}

}  // namespace poolbook
