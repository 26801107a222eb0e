#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace poolbook {

// Takes SIGINT and SIGTERM. Make it before any other thread, so that they all inherit its mask.
//
// Until `note_started`, a signal ends the process at once: a start can take hours, and is safe to cut short.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  void note_started();
  // Returns after a signal, or throws what `fail` was given.
  void wait();
  void fail(std::exception_ptr fault);

 private:
  void listen();

  std::mutex mutex_;
  std::condition_variable changed_;
  bool has_started_ = false;
  bool is_signalled_ = false;
  std::exception_ptr fault_;
  std::thread listener_;
};

}  // namespace poolbook
