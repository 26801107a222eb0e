#pragma once

// The variables and shared files by which AWS's own tools are set up.

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace poolbook::aws {

// A call to AWS could not be made or was refused. The message names the cause, and holds no secret.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Reads the settings of AWS_PROFILE, or of the default profile, from the credentials file and the config file. Throws
// Error, also if AWS_PROFILE names a profile that is in neither.
[[nodiscard]] std::map<std::string, std::string> read_profile();

// Returns the region that AWS_REGION, AWS_DEFAULT_REGION or the profile names, or else "". Throws Error.
[[nodiscard]] std::string default_region();

// One of AWS's APIs.
struct Service {
  std::string_view name;  // In host names and signatures.
  std::string_view id;    // In AWS_ENDPOINT_URL_<id>.
};

inline constexpr Service sts{"sts", "STS"};
inline constexpr Service sqs{"sqs", "SQS"};
inline constexpr Service auto_scaling{"autoscaling", "AUTO_SCALING"};

// Returns AWS_ENDPOINT_URL_<id>, else AWS_ENDPOINT_URL, else AWS's own for the region, with a final slash.
[[nodiscard]] std::string endpoint_of(Service service, std::string_view region);

}  // namespace poolbook::aws
