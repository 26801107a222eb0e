#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "model/time.h"

namespace poolbook::aws {

struct Credentials {
  std::string access_key_id;
  std::string secret_access_key;
  std::string session_token;
  std::optional<Timestamp> expires_at;
};

struct ClientOptions {
  std::string region;
  bool use_instance_metadata = false;
  std::stop_token stop;  // Ends every call with an Error.
};

// Takes the first that is set up of: the environment's keys, web identity, the shared files, the container endpoint
// and, if it is allowed, instance metadata. One that is set up and fails is an Error: going on to the next would
// quietly act as someone else.
[[nodiscard]] Credentials find_credentials(const ClientOptions& options);

}  // namespace poolbook::aws
