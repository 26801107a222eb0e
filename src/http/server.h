#pragma once

#include <functional>
#include <memory>
#include <string>

#include "http/message.h"

namespace poolbook {

struct ServerOptions {
  std::string listen = "127.0.0.1:8080";  // HOST:PORT. Port 0 takes a free one.
};

// Throws InputError unless `listen` is of the form HOST:PORT.
void check_listen_address(const std::string& listen);

// An HTTP/1.1 server with a thread for each connection, so that a slow request holds up only its own.
class HttpServer {
 public:
  using Handler = std::function<Response(const Request&)>;

  // Answers from when it returns. Throws InputError if the address cannot be used.
  HttpServer(const ServerOptions& options, Handler handler);
  // Stops accepting, ends streams and idle connections, and waits for the requests that are being answered.
  ~HttpServer();

  [[nodiscard]] std::string url() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace poolbook
