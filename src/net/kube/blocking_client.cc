#include "net/kube/blocking_client.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_future.hpp>
#include <semaphore>
#include <vector>

#include "net/kube/client.h"

namespace poolbook::kube {
namespace {

constexpr std::ptrdiff_t max_blocking_connections = 16;
constexpr std::chrono::seconds blocking_patience{10};

}  // namespace

class BlockingClient::Running {
 public:
  explicit Running(std::function<Profile()> profile)
      : access_(std::make_shared<Access>(loop_, local_credentials(loop_, std::move(profile)))) {
    loop_.start();
  }
  ~Running() { loop_.stop(); }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  std::string ask(std::string method, std::string target, std::string json) {
    if (!free_.try_acquire_for(blocking_patience)) throw RequestError("too many requests wait for the API server");
    auto answer = boost::asio::co_spawn(loop_.executor(), run(std::move(method), std::move(target), std::move(json)),
                                        boost::asio::use_future);
    answer.wait();
    free_.release();
    return answer.get();
  }

 private:
  Async<std::string> run(std::string method, std::string target, std::string json) {
    if (idle_.empty()) idle_.push_back(std::make_unique<Client>(access_));
    std::unique_ptr<Client> client = std::move(idle_.back());
    idle_.pop_back();
    std::string body = co_await client->ask(std::move(method), std::move(target), std::move(json), blocking_patience);
    idle_.push_back(std::move(client));
    co_return body;
  }

  Loop loop_;
  std::shared_ptr<Access> access_;
  std::vector<std::unique_ptr<Client>> idle_;  // Only the loop touches these.
  std::counting_semaphore<max_blocking_connections> free_{max_blocking_connections};
};

BlockingClient::BlockingClient(std::function<Profile()> profile)
    : running_(std::make_unique<Running>(std::move(profile))) {}
BlockingClient::~BlockingClient() = default;

std::string BlockingClient::get(std::string target) { return running_->ask("GET", std::move(target), {}); }

std::string BlockingClient::post(std::string target, std::string json) {
  return running_->ask("POST", std::move(target), std::move(json));
}

std::string BlockingClient::put(std::string target, std::string json) {
  return running_->ask("PUT", std::move(target), std::move(json));
}

}  // namespace poolbook::kube
