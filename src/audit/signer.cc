#include "audit/signer.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "audit/key_change.h"
#include "audit/signing_files.h"
#include "store/log/cache.h"

namespace poolbook {
namespace {

using KeyText = std::optional<std::string>;

KeyText read_key_file(const std::optional<std::filesystem::path>& file) try {
  if (!file) return std::nullopt;
  std::string text = read_saved_text(*file);
  (void)SigningKey::parse(text, "unnamed");
  return text;
} catch (const InputError& flaw) {
  throw InputError(fmt::format("cannot use {} as a signing key: {}", file->string(), flaw.what()));
}

SigningKey given_or_new(const KeyText& given, const std::string& origin) {
  return given ? SigningKey::parse(*given, origin) : SigningKey::generate(origin);
}

TreeHead tree_of(const ReadSnapshot& snapshot) {
  const std::uint64_t size = snapshot.head().seq.value;
  return {size, subtrees_of(snapshot)(0, size)};
}

// This checks a proof instead of looking the smaller root up, so that a damaged index cannot vouch for itself.
bool are_consistent(const ReadSnapshot& snapshot, TreeHead older, TreeHead newer) {
  if (older.size > newer.size) std::swap(older, newer);
  return older.size == 0 ||
         proves_consistency(consistency_proof(subtrees_of(snapshot), older.size, newer.size), older, newer);
}

// One use of the store's key, during which nobody else signs.
class Signing {
 public:
  Signing(const Store& store, KeyText given) : store_(store), given_(std::move(given)), files_(store.directory()) {}

  std::string checkpoint(const ReadSnapshot& snapshot) const {
    const LastSigned last = last_signed();
    const TreeHead tree = tree_of(snapshot);
    if (tree == last.tree) return last.note.string();
    const SigningKey key = key_to_sign_with(last);
    check_agreement(last, tree);
    const LastSigned next = sign(key, tree);
    if (tree.size > last.tree.size) files_.keep(next);
    return next.note.string();
  }

  // Makes or takes the first key, if there is none yet.
  LastSigned last_signed() const {
    if (std::optional<LastSigned> last = kept()) return std::move(*last);
    if (cache_) throw StoreError(fmt::format("the writer of {} has not published a checkpoint yet", cache_->bucket));
    return start_signing();
  }

  LastSigned start_signing() const {
    refuse_if_backup();
    const SigningKey key = given_or_new(given_, new_origin());
    if (!given_) files_.stage_private_key(key);
    return put_in_force(key);
  }

  SigningKey key_to_sign_with(const LastSigned& last) const {
    refuse_if_backup();
    if (unfinished_key_change(last)) refuse("a change of its key was cut short", "Start the server, which finishes it");
    return private_key(last.key);
  }

  void check_ready() const {
    const LastSigned last = last_signed();
    (void)key_to_sign_with(last);
    if (last.tree.size < store_.read().head().seq.value) files_.keep(last);  // Shows that there is room for the next.
  }

  void start_writing(Sink& writer) const {
    if (is_backup())
      return start_new_log(writer, given_, "the store was restored from a backup, or lost the end of its log");
    if (cache_ && !kept()) (void)start_signing();  // Readers cannot ask for it.
    if (!given_ && !kept()) return;
    const LastSigned last = ready_to_sign();
    if (given_ && !is_given(last.key)) rotate(writer, given_);
  }

  void rotate(Sink& writer, const KeyText& new_key) const {
    refuse_if_backup();
    const LastSigned last = ready_to_sign();
    const SigningKey key = given_or_new(new_key, last.key.name());
    if (key.verifier().name() != last.key.name()) {
      throw InputError(
          fmt::format("the new key is named {0}, but the log's origin is {1}: make one with 'poolbook key "
                      "generate --origin {1}', or give a PEM key, which has no name",
                      key.verifier().name(), last.key.name()));
    }
    change_key(writer, KeyChange::rotation(private_key(last.key), key.verifier()), key, new_key.has_value());
  }

  void start_new_log(Sink& writer, const KeyText& new_key, const std::string& reason) const {
    const std::optional<LastSigned> last = readable_last_signed();
    const SigningKey key = given_or_new(new_key, new_origin());
    KeyChange change{.key = key.verifier(), .reason = reason};
    if (last) {
      change.previous = last->key;
      change.abandoned = last->note;
    } else if (const std::vector<KeyChange> changes = key_changes(store_.read()); !changes.empty()) {
      change.previous = changes.back().key;
    }
    change_key(writer, change, key, new_key.has_value());
  }

  void check_given_key() const {
    const std::optional<LastSigned> last = kept();
    if (!given_ || !last) return;
    const std::optional<KeyChange> change = unfinished_key_change(*last);
    (void)private_key(change ? change->key : last->key);
  }

  bool is_backup() const { return files_.is_backup(); }

  bool is_cache_without_key() const {
    const std::optional<LastSigned> last = cache_ ? kept() : std::nullopt;
    return cache_ && !(last && (is_given(last->key) || files_.private_key(last->key)));
  }

 private:
  [[noreturn]] void refuse(std::string_view cause, std::string_view remedy) const {
    throw StoreError(fmt::format(
        "{0} cannot sign: {1}. {2}, or go on under a new key and origin with 'poolbook key "
        "rotate --new-log {3}'",
        cache_ ? cache_->bucket : store_.directory().string(), cause, remedy,
        cache_ ? fmt::format("--new-key FILE --bucket {}", cache_->bucket) : "--data " + store_.directory().string()));
  }

  void refuse_if_backup() const {
    if (is_backup())
      refuse("it is a backup, and may be behind checkpoints that it does not know of", "Ask the store that it is of");
  }

  std::optional<LastSigned> kept() const {
    std::optional<LastSigned> last;
    try {
      last = files_.last_signed();
    } catch (const StoreError& damage) {
      refuse(damage.what(), "Put that file back as it was");
    }
    if (!last && !cache_ && (files_.has_private_key() || !key_changes(store_.read()).empty()))
      refuse(fmt::format("it has had a key, but its file {} is missing", last_signed_file), "Put that file back");
    return last;
  }

  // A new log is the way on from damage to that file too.
  std::optional<LastSigned> readable_last_signed() const try {
    return files_.last_signed();
  } catch (const StoreError&) {
    return std::nullopt;
  }

  // Returns a key change that was logged, but whose key never came into force.
  std::optional<KeyChange> unfinished_key_change(const LastSigned& last) const {
    const std::vector<KeyChange> changes = key_changes(store_.read());
    return !changes.empty() && changes.back().previous == last.key ? std::optional{changes.back()} : std::nullopt;
  }

  // For the writer: finishes what a crash cut short, and checks that signing will work.
  LastSigned ready_to_sign() const {
    LastSigned last = last_signed();
    const std::optional<KeyChange> change = unfinished_key_change(last);
    if (!change || !change->starts_new_log()) check_agreement(last, tree_of(store_.read()));
    const SigningKey key = private_key(change ? change->key : last.key);
    if (change) return put_in_force(key);
    files_.keep_only(last.key);
    return last;
  }

  bool is_given(const VerifierKey& key) const {
    return given_ && SigningKey::parse(*given_, key.name()).verifier() == key;
  }

  SigningKey private_key(const VerifierKey& key) const {
    if (is_given(key)) return SigningKey::parse(*given_, key.name());
    if (std::optional<SigningKey> found = files_.private_key(key)) return std::move(*found);
    refuse(fmt::format("its key, {}, is {}", key.label(), given_ ? "not the one given" : "not in its directory"),
           "Give that key with --signing-key");
  }

  void check_agreement(const LastSigned& last, const TreeHead& tree) const {
    // A store that is only read stays as it was when opened, and a writer beside it may have signed more since.
    std::optional<Store> reopened;
    if (store_.read().head().seq.value < last.tree.size) reopened.emplace(store_.directory(), Store::Mode::read);
    const ReadSnapshot log = reopened ? reopened->read() : store_.read();
    const bool is_short = log.head().seq.value < last.tree.size;
    if (!is_short && are_consistent(log, last.tree, tree)) return;
    refuse(
        fmt::format("its log does not extend the checkpoint of {} events that it handed out, as it {}", last.tree.size,
                    is_short ? fmt::format("has only {}", log.head().seq.value) : "has other events, or is damaged"),
        "Put the right log back");
  }

  static LastSigned sign(const SigningKey& key, const TreeHead& tree) {
    return {key.verifier(), Note::sign(Checkpoint{key.verifier().name(), tree}.text(), key), tree};
  }

  // The event is the commit point. A crash before it keeps the old key, and after it the next writer finishes.
  void change_key(Sink& writer, const KeyChange& change, const SigningKey& key, bool is_kept_elsewhere) const {
    refuse_if_used(change);
    if (!is_kept_elsewhere) files_.stage_private_key(key);
    writer.store(submission_of(change, store_.read()));
    files_.unmark_backup();
    (void)put_in_force(key);
    spdlog::warn("{}: checkpoints are now signed by {}", change.reason, change.key.text());
  }

  void refuse_if_used(const KeyChange& change) const {
    std::vector<KeyChange> changes = key_changes(store_.read());
    changes.push_back(change);
    for (const KeyChange& earlier : changes) {
      if (!earlier.previous) continue;
      const bool takes_old_origin = change.starts_new_log() && earlier.previous->name() == change.key.name();
      if (takes_old_origin || earlier.previous->has_same_secret(change.key)) {
        throw InputError(fmt::format("{} has signed with {} before, and now needs a new key{}",
                                     store_.directory().string(), earlier.previous->label(),
                                     change.starts_new_log() ? " of another name, since " + change.reason : ""));
      }
    }
  }

  LastSigned put_in_force(const SigningKey& key) const {
    LastSigned first = sign(key, tree_of(store_.read()));
    files_.keep(first);
    files_.keep_only(first.key);
    return first;
  }

  const Store& store_;
  KeyText given_;
  SigningFiles files_;
  std::optional<CachePosition> cache_ = cache_position(store_.read());
};

}  // namespace

Signer::Signer(const Store& store, const std::optional<std::filesystem::path>& key_file)
    : store_(store), given_key_(read_key_file(key_file)) {}

void Signer::start_writing(Sink& writer) const { Signing{store_, given_key_}.start_writing(writer); }

void Signer::check_given_key() const { Signing{store_, given_key_}.check_given_key(); }

std::string Signer::checkpoint(const ReadSnapshot& snapshot) const {
  return Signing{store_, given_key_}.checkpoint(snapshot);
}

std::string Signer::newest_checkpoint(const ReadSnapshot& snapshot) const {
  const Signing signing{store_, given_key_};
  return signing.is_backup() || signing.is_cache_without_key() ? signing.last_signed().note.string()
                                                               : signing.checkpoint(snapshot);
}

std::string Signer::sign_statement(std::string_view kind, std::string_view body) const {
  const Signing signing{store_, given_key_};
  return Note::sign(statement_text(kind, body), signing.key_to_sign_with(signing.last_signed())).string();
}

void Signer::catch_up() const {
  if (!given_key_ && !read_last_signed(store_.directory())) return;
  const Signing signing{store_, given_key_};
  if (!signing.is_cache_without_key()) (void)signing.checkpoint(store_.read());
}

void Signer::check_ready() const { Signing{store_, given_key_}.check_ready(); }

VerifierKey Signer::verifier_key() const { return Signing{store_, given_key_}.last_signed().key; }

VerifierKey rotate_key(const Store& store, Sink& writer, const Rotation& rotation) {
  const KeyText new_key = read_key_file(rotation.new_key_file);
  const Signing signing{store, read_key_file(rotation.old_key_file)};
  if (rotation.new_log) {
    signing.start_new_log(writer, new_key, "a new log was asked for");
  } else {
    signing.rotate(writer, new_key);
  }
  return signing.last_signed().key;
}

}  // namespace poolbook
