#include "net/kube/prober.h"

#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_future.hpp>

#include "net/kube/client.h"

namespace poolbook::kube {
namespace {

constexpr std::chrono::seconds probe_patience{10};

Async<Lease> lasting_lease(Endpoint endpoint) {
  Lease lease{.endpoint = std::move(endpoint)};
  co_return lease;
}

Async<> begin_and_hang_up(Client& client, std::string target) {
  co_await client.request(std::move(target), probe_patience);
  client.close();
}

}  // namespace

struct Prober::Running {
  explicit Running(Endpoint endpoint)
      : client{std::make_shared<Access>(
            loop, Access::Provider{.load = [endpoint = std::move(endpoint)] { return lasting_lease(endpoint); }})} {}

  template <class T>
  T wait_for(Async<T> request) {
    return boost::asio::co_spawn(loop.executor(), std::move(request), boost::asio::use_future).get();
  }

  Loop loop;
  Client client;
};

Prober::Prober(Endpoint endpoint) : running_(std::make_unique<Running>(std::move(endpoint))) { running_->loop.start(); }
Prober::~Prober() { running_->loop.stop(); }

std::string Prober::ask(std::string method, std::string target, std::string json) {
  return running_->wait_for(
      running_->client.ask(std::move(method), std::move(target), std::move(json), probe_patience));
}

void Prober::begin(std::string target) { running_->wait_for(begin_and_hang_up(running_->client, std::move(target))); }

}  // namespace poolbook::kube
