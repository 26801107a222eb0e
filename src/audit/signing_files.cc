#include "audit/signing_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "model/errors.h"
#include "model/limits.h"
#include "store/store.h"

namespace poolbook {
namespace {

constexpr std::string_view private_key_file = "signing.key";
constexpr std::string_view staged_key_file = "signing.key.next";
constexpr std::size_t max_saved_text_bytes = mebibyte;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

LastSigned LastSigned::parse(const std::string& text) {
  const std::size_t key_end = text.find('\n');
  LastSigned last{VerifierKey::parse(text.substr(0, key_end)), Note::parse(text.substr(key_end + 1))};
  last.tree = Checkpoint::parse(last.note.text).tree;
  if (!last.note.is_signed_by(last.key)) throw InputError("its checkpoint is not signed by its key");
  return last;
}

std::optional<LastSigned> read_last_signed(const std::filesystem::path& directory) {
  const std::filesystem::path file = directory / last_signed_file;
  if (!std::filesystem::exists(file)) return std::nullopt;
  try {
    return LastSigned::parse(read_saved_text(file) + '\n');
  } catch (const InputError& flaw) {
    throw StoreError(fmt::format("{} is damaged: {}", file.string(), flaw.what()));
  }
}

// The directory itself is what is locked, which works where it cannot be written, too.
SigningFiles::SigningFiles(std::filesystem::path directory)
    : directory_(std::move(directory)), lock_(::open(directory_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (lock_ >= 0 && TEMP_FAILURE_RETRY(::flock(lock_, LOCK_EX)) == 0) return;
  const std::string cause = last_error();
  if (lock_ >= 0) ::close(lock_);
  throw StoreError(fmt::format("cannot lock {} to sign: {}", directory_.string(), cause));
}

SigningFiles::~SigningFiles() {
  ::flock(lock_, LOCK_UN);  // A child that was forked meanwhile would hold it on.
  ::close(lock_);
}

void SigningFiles::keep(const LastSigned& last) const {
  using std::filesystem::perms;
  replace(last_signed_file, last.text(), private_key_mode | perms::group_read | perms::others_read);
}

void SigningFiles::keep_if_newer(const LastSigned& last) const {
  if (const std::optional<LastSigned> kept = last_signed(); !kept || kept->tree.size <= last.tree.size) keep(last);
}

bool SigningFiles::is_backup() const { return has(copy_marker_file); }

void SigningFiles::unmark_backup() const { remove(copy_marker_file); }

bool SigningFiles::has_private_key() const { return has(private_key_file); }

std::optional<SigningKey> SigningFiles::private_key(const VerifierKey& key) const {
  std::optional<SigningKey> staged = key_in(staged_key_file, key);
  return staged ? staged : key_in(private_key_file, key);
}

void SigningFiles::stage_private_key(const SigningKey& key) const {
  replace(staged_key_file, key.secret_text() + '\n', private_key_mode);
}

void SigningFiles::keep_only(const VerifierKey& key) const {
  if (key_in(staged_key_file, key)) return rename(staged_key_file, private_key_file);
  if (!key_in(private_key_file, key)) remove(private_key_file);
}

std::optional<SigningKey> SigningFiles::key_in(std::string_view name, const VerifierKey& key) const try {
  if (!has(name)) return std::nullopt;
  const SigningKey found = SigningKey::parse(read_saved_text(directory_ / name), key.name());
  return found.verifier() == key ? std::optional{found} : std::nullopt;
} catch (const InputError& flaw) {
  throw StoreError(fmt::format("cannot use {}: {}", (directory_ / name).string(), flaw.what()));
}

bool SigningFiles::has(std::string_view name) const { return std::filesystem::exists(directory_ / name); }

void SigningFiles::replace(std::string_view name, std::string_view text, std::filesystem::perms mode) const {
  const std::string draft = fmt::format("{}.new", name);
  remove(draft);
  check(write_new_file(directory_ / draft, text, mode), name);
  // What root signs beside a server must stay readable to that server.
  if (struct stat owner{}; ::geteuid() == 0 && ::fstat(lock_, &owner) == 0)
    std::ignore = ::fchownat(lock_, draft.c_str(), owner.st_uid, owner.st_gid, AT_SYMLINK_NOFOLLOW);
  rename(draft, name);
}

void SigningFiles::rename(std::string_view from, std::string_view to) const {
  check(::rename((directory_ / from).c_str(), (directory_ / to).c_str()) == 0 && ::fsync(lock_) == 0, to);
}

void SigningFiles::remove(std::string_view name) const {
  if (has(name)) check(::unlink((directory_ / name).c_str()) == 0 && ::fsync(lock_) == 0, name);
}

void SigningFiles::check(bool done, std::string_view name) const {
  if (done) return;
  const std::string cause = last_error();
  throw StoreError(fmt::format("nothing new is signed unless it can be kept, and {} cannot be written: {}",
                               (directory_ / name).string(), cause));
}

std::string read_saved_text(const std::filesystem::path& file) {
  std::ifstream input{file, std::ios::binary};
  std::string text;
  for (char c = 0; text.size() <= max_saved_text_bytes && input.get(c);) text += c;
  if (text.size() > max_saved_text_bytes) throw LimitError("it is too large for a key or a checkpoint");
  if (!input.eof()) throw InputError(last_error());
  if (constexpr std::string_view mark = "\uFEFF"; text.starts_with(mark)) text.erase(0, mark.size());
  std::erase(text, '\r');
  text.erase(text.find_last_not_of(" \t\n") + 1);
  return text.erase(0, text.find_first_not_of(" \t\n"));
}

bool write_new_file(const std::filesystem::path& file, std::string_view text, std::filesystem::perms mode) {
  const int output = ::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, static_cast<mode_t>(mode));
  if (output < 0) return false;
  errno = ENOSPC;  // A short write sets none.
  const bool written = ::write(output, text.data(), text.size()) == std::ssize(text) && ::fsync(output) == 0;
  const int cause = errno;
  ::close(output);
  if (!written) ::unlink(file.c_str());
  errno = cause;
  return written;
}

}  // namespace poolbook
