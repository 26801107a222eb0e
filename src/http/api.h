#pragma once

#include <set>
#include <string>
#include <vector>

#include "http/call.h"

namespace poolbook {

// The whole HTTP API, apart from the transport: a command with `--data` calls it in its own process. Thread-safe.
class Api {
 public:
  explicit Api(Service service);

  // Turns every fault into a problem. The response's stream may use `request`.
  [[nodiscard]] Response answer(const Request& request) const;

 private:
  struct Route {
    std::string method;
    std::vector<std::string> segments;  // A placeholder keeps its braces.
    std::set<std::string, std::less<>> parameters;
    bool takes_any_parameter = false;
    Response (*handler)(const Call&) = nullptr;
  };

  [[nodiscard]] Response dispatch(const Request& request) const;

  Service service_;
  std::vector<Route> routes_;
};

}  // namespace poolbook
