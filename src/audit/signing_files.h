#pragma once

// What signing keeps in a store's directory. It is outside the database, so that it outlasts a database that loses
// its tail or is put back from a copy.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "audit/note.h"

namespace poolbook {

// This file holds a LastSigned, and is always replaced as a whole.
inline constexpr std::string_view last_signed_file = "SIGNED";

// The key in force, and the largest checkpoint that was handed out.
struct LastSigned {
  VerifierKey key;
  Note note;
  TreeHead tree;

  // Throws InputError for malformed text, and also if the key did not sign the checkpoint.
  [[nodiscard]] static LastSigned parse(const std::string& text);
  [[nodiscard]] std::string text() const { return key.text() + '\n' + note.string(); }
};

// Returns nothing if nothing was ever signed. Throws StoreError if the file is damaged. It needs no lock.
[[nodiscard]] std::optional<LastSigned> read_last_signed(const std::filesystem::path& directory);

// Locks the signing files against every other thread and process. Each change is on disk when its call returns, and
// every call throws StoreError.
class SigningFiles {
 public:
  explicit SigningFiles(std::filesystem::path directory);
  ~SigningFiles();
  SigningFiles(const SigningFiles&) = delete;
  SigningFiles& operator=(const SigningFiles&) = delete;

  [[nodiscard]] std::optional<LastSigned> last_signed() const { return read_last_signed(directory_); }
  void keep(const LastSigned& last) const;
  // Keeps a checkpoint that another process signed, unless a larger one is kept already.
  void keep_if_newer(const LastSigned& last) const;

  [[nodiscard]] bool is_backup() const;
  void unmark_backup() const;

  [[nodiscard]] bool has_private_key() const;
  // Returns the private half of `key`, if the directory has it.
  [[nodiscard]] std::optional<SigningKey> private_key(const VerifierKey& key) const;
  // A key is staged before anything names it, and replaces the old one only once it is in force, so that no crash
  // loses either.
  void stage_private_key(const SigningKey& key) const;
  // Leaves no private key in use but that of `key`, which may be kept elsewhere.
  void keep_only(const VerifierKey& key) const;

 private:
  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] std::optional<SigningKey> key_in(std::string_view name, const VerifierKey& key) const;
  void replace(std::string_view name, std::string_view text, std::filesystem::perms mode) const;
  void rename(std::string_view from, std::string_view to) const;
  void remove(std::string_view name) const;
  void check(bool done, std::string_view name) const;

  std::filesystem::path directory_;
  int lock_;
};

// Reads a key or a checkpoint, and undoes what an editor or a mail did to it: a byte order mark, carriage returns, and
// white space at either end. Throws InputError.
[[nodiscard]] std::string read_saved_text(const std::filesystem::path& file);

// Makes a file and syncs it. Returns false, with errno set, if that fails or the file exists.
[[nodiscard]] bool write_new_file(const std::filesystem::path& file, std::string_view text,
                                  std::filesystem::perms mode);

inline constexpr auto private_key_mode = std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;

}  // namespace poolbook
