#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace poolbook {

// Notices when files are written or replaced, also through a link, as Kubernetes does with a mounted Secret.
class FileWatch {
 public:
  explicit FileWatch(std::vector<std::string> paths) : paths_(std::move(paths)), seen_(stamp()) {}

  // Calls `reload` if the files have changed since the last call, and logs the outcome. Not thread-safe.
  void if_changed(const std::function<void()>& reload);

 private:
  [[nodiscard]] std::string stamp() const;

  std::vector<std::string> paths_;
  std::string seen_;
};

// A value that is loaded again when its files change. If they become invalid, the last value stays. Thread-safe.
template <class T>
class Reloaded {
 public:
  using Load = std::function<std::shared_ptr<T>()>;

  // Throws what `load` throws.
  Reloaded(std::vector<std::string> paths, Load load)
      : watch_(std::move(paths)), load_(std::move(load)), value_(load_()) {}

  [[nodiscard]] std::shared_ptr<T> current() const {
    const std::scoped_lock lock{mutex_};
    watch_.if_changed([&] { value_ = load_(); });
    return value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable FileWatch watch_;
  Load load_;
  mutable std::shared_ptr<T> value_;
};

}  // namespace poolbook
