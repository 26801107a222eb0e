#pragma once

// For server.cc alone, as it brings Asio with it.

#include <poll.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

#include <boost/asio/ip/tcp.hpp>

namespace poolbook {

// A blocking stream whose calls end at a deadline, which Asio's own blocking calls cannot.
class TimedSocket {
 public:
  using Clock = std::chrono::steady_clock;
  using Socket = boost::asio::ip::tcp::socket;
  using lowest_layer_type = Socket::lowest_layer_type;
  using executor_type = Socket::executor_type;

  // Once `stopping` is set, a call that would have to wait fails instead, and a slow transfer is soon cut off.
  TimedSocket(Socket socket, const std::atomic<bool>& stopping) : socket_(std::move(socket)), stopping_(stopping) {
    socket_.non_blocking(true);
    socket_.set_option(boost::asio::ip::tcp::no_delay{true});
  }

  void expire_after(Clock::duration timeout) { deadline_ = Clock::now() + timeout; }
  lowest_layer_type& lowest_layer() { return socket_.lowest_layer(); }
  executor_type get_executor() { return socket_.get_executor(); }

  // Not through Asio, which takes the option back as it destroys a socket.
  void reset_on_close(bool resets) {
    const ::linger option{.l_onoff = resets ? 1 : 0, .l_linger = 0};
    ::setsockopt(socket_.native_handle(), SOL_SOCKET, SO_LINGER, &option, sizeof option);
  }

  // Makes every call fail from here on, also one that is waiting. Any thread may call it.
  void cut_off() { ::shutdown(socket_.native_handle(), SHUT_RDWR); }

  [[nodiscard]] bool peer_has_left() {
    pollfd watched{.fd = socket_.native_handle(), .events = POLLRDHUP};
    return ::poll(&watched, 1, 0) > 0;
  }

  std::size_t read_some(const auto& buffers, boost::system::error_code& error) {
    return retry(POLLIN, error, [&] { return socket_.read_some(buffers, error); });
  }
  std::size_t write_some(const auto& buffers, boost::system::error_code& error) {
    return retry(POLLOUT, error, [&] { return socket_.write_some(buffers, error); });
  }

 private:
  static constexpr int stop_check_ms = 200;
  static constexpr std::chrono::seconds stop_grace{2};

  std::size_t retry(short events, boost::system::error_code& error, const auto& attempt) {
    while (Clock::now() < deadline_) {
      if (stopping_) deadline_ = std::min(deadline_, Clock::now() + stop_grace);
      const std::size_t bytes = attempt();
      if (error != boost::asio::error::would_block) return bytes;
      pollfd watched{.fd = socket_.native_handle(), .events = events};
      if (::poll(&watched, 1, stop_check_ms) == 0 && stopping_) break;
    }
    error = boost::asio::error::timed_out;
    return 0;
  }

  Socket socket_;
  const std::atomic<bool>& stopping_;
  Clock::time_point deadline_;
};

}  // namespace poolbook
