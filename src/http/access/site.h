#pragma once

#include <string>
#include <vector>

#include "http/message.h"

namespace poolbook {

// The names under which a server without authentication answers. Any web page can make a browser call loopback, or
// point a DNS name of its own at it. The Host and Origin headers reveal that.
struct Site {
  std::vector<std::string> hosts;  // Patterns such as `*.example.com`, besides localhost and loopback addresses.
  bool any_address = false;        // Allows any IP address as the Host, since DNS cannot rebind one.

  // Throws a 403 as HttpError for a foreign Host or Origin.
  void check(const Request& request, bool is_hook) const;
};

}  // namespace poolbook
