#include "net/kube/blocking_client.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_future.hpp>
#include <semaphore>
#include <vector>

#include "net/kube/client.h"

namespace poolbook::kube {
namespace {

constexpr std::ptrdiff_t max_blocking_connections = 16;
constexpr std::chrono::seconds blocking_timeout{10};

}  // namespace

struct BlockingClient::Running {
  Async<std::string> ask(std::string method, std::string target, std::string json) {
    if (idle.empty()) idle.push_back(std::make_unique<Client>(access));
    std::unique_ptr<Client> client = std::move(idle.back());
    idle.pop_back();
    std::string body = co_await client->ask(std::move(method), std::move(target), std::move(json), blocking_timeout);
    idle.push_back(std::move(client));
    co_return body;
  }

  Async<> try_watch(std::string target) const {
    Client client{access};
    co_await client.request(std::move(target), blocking_timeout);
  }

  template <class T>
  T wait_for(Async<T> request) {
    if (!free.try_acquire_for(blocking_timeout)) throw RequestError("too many requests wait for the API server");
    auto answer = boost::asio::co_spawn(loop.executor(), std::move(request), boost::asio::use_future);
    answer.wait();
    free.release();
    return answer.get();
  }

  Loop loop;
  std::shared_ptr<ClusterAccess> access;
  std::vector<std::unique_ptr<Client>> idle;  // Only the loop touches these.
  std::counting_semaphore<max_blocking_connections> free{max_blocking_connections};
};

BlockingClient::BlockingClient(std::function<Profile()> profile) : running_(std::make_unique<Running>()) {
  running_->access =
      std::make_shared<ClusterAccess>(running_->loop, local_credentials(running_->loop, std::move(profile)));
  running_->loop.start();
}

BlockingClient::~BlockingClient() { running_->loop.stop(); }

std::string BlockingClient::ask(std::string method, std::string target, std::string json) {
  return running_->wait_for(running_->ask(std::move(method), std::move(target), std::move(json)));
}

void BlockingClient::try_watch(std::string target) { running_->wait_for(running_->try_watch(std::move(target))); }

}  // namespace poolbook::kube
