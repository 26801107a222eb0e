#include <system_error>

#include "audit/signer.h"
#include "audit/signing_files.h"
#include "commands.h"
#include "common/client.h"
#include "lock_flags.h"
#include "replica/replica.h"

namespace poolbook {
namespace {

struct KeyFlags {
  std::string action = "show";
  Location location;
  LockFlags locking;
  std::optional<std::string> signing_key;
  std::optional<std::string> new_key;
  bool new_log = false;
  std::optional<std::string> origin;
  std::optional<std::string> output;
};

std::string show_key(const KeyFlags& flags) {
  return Client{flags.location, {.signs = true, .signing_key = flags.signing_key, .since = Timestamp::max()}}.get(
      "/v1/key");
}

std::string generate_key(const KeyFlags& flags) {
  if (!flags.output || flags.location.is_given()) throw UsageError("'key generate' takes -o FILE, and no store");
  std::optional<SigningKey> key;
  check_flags([&] { key = SigningKey::generate(flags.origin.value_or(new_origin())); });
  if (!write_new_file(*flags.output, key->secret_text() + '\n', private_key_mode))
    throw std::system_error(errno, std::generic_category(), "cannot make " + *flags.output);
  return key->verifier().text() + '\n';
}

// It becomes the writer for a moment, from a cache of its own.
std::string rotate_buckets_key(const KeyFlags& flags) {
  if (!flags.new_key) throw UsageError("a bucket keeps no key: give --new-key FILE, which 'key generate' makes");
  BucketOptions options = flags.location.bucket.options();
  check_flags([&] { options.lock = flags.locking.lock(); });
  Bucket bucket{options};
  BucketCopy copy{bucket, Timestamp::max()};
  const Signer signer{copy.store(), flags.new_log ? std::nullopt : flags.signing_key};
  if (!flags.new_log) signer.check_ready();
  Replica replica{copy.store(), signer, {.bucket = options, .takes_over_at_once = true}};
  if (replica.status().role != ReplicaRole::writer) throw StoreError("the writer was quicker: try again, or stop it");
  return rotate_key(copy.store(), replica, {flags.signing_key, flags.new_key, flags.new_log}).text() + '\n';
}

std::string rotate_stores_key(KeyFlags flags) {
  if (!flags.location.data && !flags.location.bucket.url)
    throw UsageError("'key rotate' needs --data DIR, with its server stopped, or --bucket URL");
  flags.location.require();
  if (flags.location.bucket.url) return rotate_buckets_key(flags);
  Store store{*flags.location.data, Store::Mode::write};
  Writer writer{store, {}};
  return rotate_key(store, writer, {flags.signing_key, flags.new_key, flags.new_log}).text() + '\n';
}

std::string run_key(const KeyFlags& flags) {
  if (flags.action != "rotate" && (flags.new_key || flags.new_log))
    throw UsageError("--new-key and --new-log are for 'key rotate'");
  if (flags.action != "generate" && (flags.origin || flags.output))
    throw UsageError("--origin and --output are for 'key generate'");
  if (flags.action == "generate") return generate_key(flags);
  return flags.action == "rotate" ? rotate_stores_key(flags) : show_key(flags);
}

}  // namespace

void add_key(Command program) {
  const auto flags = std::make_shared<KeyFlags>();
  Command command = program.add_command("key", "Show, generate or rotate a signing key. Prints the verifier key");
  command.flag("action", "ACTION", flags->action, "What to do").one_of({"show", "generate", "rotate"});
  flags->locking.add_to(command, flags->location.add_flags_with_bucket(command));
  add_signing_key_flag(command, flags->signing_key);
  command.flag("--new-key", "FILE", flags->new_key, "rotate: the next key; by default one made in the store");
  command.toggle("--new-log", flags->new_log, "rotate: take a new origin too, after losing the key or signed events");
  command.flag("--origin", "NAME", flags->origin, "generate: the name of the log; by default a random one");
  command.flag("-o,--output", "FILE", flags->output, "generate: a new file for the private key");
  command.on_run([flags] {
    print(run_key(*flags));
    return 0;
  });
}

}  // namespace poolbook
