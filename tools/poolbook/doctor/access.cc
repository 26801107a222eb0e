#include <fmt/core.h>
#include <openssl/ssl.h>

#include <ctime>

#include "doctor/examinations.h"
#include "http/access/certificate.h"

namespace poolbook {
namespace {

constexpr std::chrono::days expires_soon{14};

Timestamp time_of_certificate(const ASN1_TIME* time) {
  std::tm parts{};
  if (ASN1_TIME_to_tm(time, &parts) != 1) throw InputError("the certificate's dates cannot be read");
  return Timestamp{std::chrono::seconds{::timegm(&parts)}};
}

Diagnosis diagnose_certificate(const std::string& chain_file, const std::string& key_file) {
  const std::shared_ptr<ssl_ctx_st> context = load_certificate(chain_file, key_file);
  const X509* certificate = SSL_CTX_get0_certificate(context.get());
  const Window valid{time_of_certificate(X509_get0_notBefore(certificate)),
                     time_of_certificate(X509_get0_notAfter(certificate))};
  const std::string detail =
      fmt::format("{} is valid from {} to {}", chain_file, format_time(valid.from), format_time(valid.to));
  if (!valid.contains(wall_time())) return Diagnosis::failed(detail, "Renew it");
  if (!valid.contains(wall_time() + expires_soon)) return Diagnosis::warning(detail, "Renew it soon");
  return Diagnosis::ok(detail);
}

Diagnosis diagnose_listening(const Setup& setup) {
  const AccessOptions access = setup.flags.access_options(setup.flags.watch_options());
  const bool has_tls = access.server.certificate != nullptr;
  const bool authenticates = access.gate.authenticates();
  const std::string detail = fmt::format("{}://{}, {} authentication", has_tls ? "https" : "http", access.server.listen,
                                         authenticates ? "with" : "without");
  if (is_loopback(access.server.listen) || (has_tls && authenticates)) return Diagnosis::ok(detail);
  return Diagnosis::warning(detail, authenticates ? "Give --tls-cert, or put a proxy with TLS in front"
                                                  : "Give --tokens or --kubernetes-auth");
}

}  // namespace

void examine_access(const Setup& setup, Checkup& checkup) {
  const std::optional<std::string> chain = setup.command.given("--tls-cert");
  const std::optional<std::string> key = setup.command.given("--tls-key");
  if (chain && key) checkup.attempt("access", "certificate", [&] { return diagnose_certificate(*chain, *key); });
  if (const std::optional<std::string> file = setup.command.given("--tokens")) {
    checkup.attempt("access", "tokens", [&] {
      const Tokens readable{*file};
      return Diagnosis::ok(fmt::format("{} is valid", *file));
    });
  }
  checkup.attempt("access", "listening", [&] { return diagnose_listening(setup); });
}

}  // namespace poolbook
