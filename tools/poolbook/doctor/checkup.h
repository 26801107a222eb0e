#pragma once

#include <functional>
#include <string>
#include <vector>

namespace poolbook {

// What came of trying one thing.
struct Diagnosis {
  // With a warning `serve` still works, but records less or will not for long.
  enum class Status { ok, warning, failed };

  Status status = Status::ok;
  std::string detail;
  std::string remedy;                 // In words.
  std::vector<std::string> commands;  // For a shell, to carry the remedy out.

  [[nodiscard]] static Diagnosis ok(std::string detail) { return {.detail = std::move(detail)}; }
  [[nodiscard]] static Diagnosis warning(std::string detail, std::string remedy = {}) {
    return {Status::warning, std::move(detail), std::move(remedy)};
  }
  [[nodiscard]] static Diagnosis failed(std::string detail, std::string remedy = {}) {
    return {Status::failed, std::move(detail), std::move(remedy)};
  }
};

// The diagnoses of one set-up, in the order in which they were made.
class Checkup {
 public:
  struct Check {
    std::string area;  // Such as `store`, or a source's name.
    std::string name;
    Diagnosis diagnosis;
  };

  void add(std::string area, std::string name, Diagnosis diagnosis);
  // What `diagnose` throws is a failure. Returns whether it did not fail.
  bool attempt(std::string area, std::string name, const std::function<Diagnosis()>& diagnose);
  void add_all(const Checkup& other);

  [[nodiscard]] const std::vector<Check>& checks() const { return checks_; }
  [[nodiscard]] std::size_t count(Diagnosis::Status status) const;

 private:
  std::vector<Check> checks_;
};

}  // namespace poolbook
