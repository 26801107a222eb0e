#pragma once

// For server.cc alone, as it brings Asio with it.

#include <boost/asio/ssl/error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/http/error.hpp>
#include <cstdint>
#include <optional>

#include "http/timed_socket.h"

namespace poolbook {

// A client's connection, which is plain until `accept_tls`.
class Wire {
 public:
  using Error = boost::system::error_code;

  Wire(TimedSocket::Socket socket, const std::atomic<bool>& stopping) : socket_(std::move(socket), stopping) {}

  TimedSocket& socket() { return socket_; }

  // After a failed handshake, the connection is plain again.
  Error accept_tls(SSL_CTX* context) {
    Error error;
    (void)tls_.emplace(socket_, SSL_new(context)).handshake(boost::asio::ssl::stream_base::server, error);
    if (error) tls_.reset();
    return error;
  }

  // Says that nothing more will come, without waiting for the client to say the same.
  void end_tls() {
    if (!tls_) return;
    Error ignored;
    SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);
    (void)tls_->shutdown(ignored);
    tls_.reset();
  }

  // Reading fails once this many more bytes have come. Beast's own limit misses headers that arrive bit by bit.
  void limit_header_bytes(std::size_t bytes = SIZE_MAX) { bytes_left_ = bytes; }

  std::size_t read_some(const auto& buffers, Error& error) {
    if (bytes_left_ == 0) {
      error = boost::beast::http::error::header_limit;
      return 0;
    }
    const std::size_t bytes = tls_ ? tls_->read_some(buffers, error) : socket_.read_some(buffers, error);
    bytes_left_ -= std::min(bytes, bytes_left_);
    return bytes;
  }
  std::size_t write_some(const auto& buffers, Error& error) {
    return tls_ ? tls_->write_some(buffers, error) : socket_.write_some(buffers, error);
  }
  // Beast's stream concepts ask for these forms too, but nothing calls them.
  template <class Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <class Buffers>
  std::size_t write_some(const Buffers& buffers);

 private:
  TimedSocket socket_;
  std::optional<boost::asio::ssl::stream<TimedSocket&>> tls_;
  std::size_t bytes_left_ = SIZE_MAX;
};

}  // namespace poolbook
