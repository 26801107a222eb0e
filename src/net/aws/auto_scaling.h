#pragma once

#include <string>
#include <vector>

#include "net/aws/client.h"

namespace poolbook::aws {

// Returns every group of the account and region, as the AWS CLI prints it. Throws Error unless every page came.
[[nodiscard]] std::vector<std::string> describe_groups(Client& client);

// Returns an element of the Auto Scaling API's XML, as the AWS CLI prints it.
[[nodiscard]] std::string as_cli_json(const Xml& element);

}  // namespace poolbook::aws
