#pragma once

// Finds credentials and the default region in the variables and shared files that AWS's own tools read.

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

// Returns the region that AWS_REGION, AWS_DEFAULT_REGION or the profile names, or else "". Throws Error.
[[nodiscard]] std::string default_region();

}  // namespace poolbook::aws
