#pragma once

// Ed25519 keys, named and written as C2SP's signed notes have them. A key's name is its log's origin.

#include <string>
#include <string_view>

namespace poolbook {

class VerifierKey {
 public:
  // Reads `<name>+<id>+<base64>`. Throws InputError.
  [[nodiscard]] static VerifierKey parse(std::string_view text);

  [[nodiscard]] std::string text() const;
  // Returns `<name>+<id>`, for messages.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] const std::string& name() const { return name_; }
  // Returns the four bytes by which a signature says whose it is.
  [[nodiscard]] std::string id() const;

  [[nodiscard]] bool verifies(std::string_view message, std::string_view signature) const;
  // Returns whether one private key signs for both, under whatever names.
  [[nodiscard]] bool has_same_secret(const VerifierKey& other) const { return bytes_ == other.bytes_; }
  friend bool operator==(const VerifierKey&, const VerifierKey&) = default;

 private:
  friend class SigningKey;
  VerifierKey(std::string name, std::string bytes);

  std::string name_;
  std::string bytes_;
};

// Each way to get one throws InputError for a name that no key can have. No message quotes the secret.
class SigningKey {
 public:
  [[nodiscard]] static SigningKey generate(std::string name);
  // Reads `PRIVATE+KEY+<name>+<id>+<base64>`, or a PKCS#8 PEM, which has no name and takes `default_name`.
  [[nodiscard]] static SigningKey parse(std::string_view text, const std::string& default_name);

  // Returns the key as `PRIVATE+KEY+<name>+<id>+<base64>`.
  [[nodiscard]] std::string secret_text() const;
  [[nodiscard]] const VerifierKey& verifier() const { return verifier_; }
  [[nodiscard]] std::string sign(std::string_view message) const;

 private:
  SigningKey(std::string name, std::string seed);

  std::string seed_;
  VerifierKey verifier_;
};

// Returns an origin that no other log has.
[[nodiscard]] std::string new_origin();

}  // namespace poolbook
