#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "ingest/files/bytes.h"
#include "model/submission.h"

namespace poolbook {

// Items and values have limits of their own, because a small one takes far more memory than its text.
inline constexpr std::size_t max_request_items = 200'000;
inline constexpr std::size_t max_request_values = 8'000'000;
// This is less than a server has for all requests, so that a request within the limits gets its turn.
inline constexpr std::size_t max_request_memory = std::size_t{448} << 20;
inline constexpr std::size_t max_unreadable_parts = 100;

// This is told how much memory a request needs in all so far, and throws if there is not that much to spare.
using HoldBytes = std::function<void(std::size_t total)>;

// Counts what one request takes. Past a limit every further count throws LimitError, so no handler can hide that.
class RequestBudget {
 public:
  // `hold` may be empty.
  explicit RequestBudget(HoldBytes hold, std::size_t unreadable_parts = max_request_items)
      : hold_(std::move(hold)), unreadable_to_keep_(unreadable_parts) {}
  RequestBudget(const RequestBudget&) = delete;
  RequestBudget& operator=(const RequestBudget&) = delete;

  // Returns the text in `bytes`, decompressed, and counts it as it is read. Keeps references to this and to `bytes`.
  [[nodiscard]] ByteSource unpacked(std::string_view bytes);
  void count_text(std::string_view text);
  void count_items(std::size_t count);
  // Counts the lists that were read from an object, which can take many times the size of their text.
  void count_facts(const Item& item);

  // Returns whether one more unreadable part is to be kept by itself. If not, the part is counted here.
  [[nodiscard]] bool keeps_unreadable();
  // Returns the reason to give for the unreadable parts that were not kept, or "" if all were.
  [[nodiscard]] std::string further_unreadable() const;

 private:
  void check() const;

  HoldBytes hold_;
  std::size_t unreadable_to_keep_;
  std::size_t unreadable_ = 0;
  std::size_t bytes_ = 0;
  std::size_t values_ = 0;
  std::size_t items_ = 0;
  std::size_t facts_bytes_ = 0;
};

// Makes the writer count what it builds for a request's submission, together with the submission itself. Past
// max_request_memory the outcome is a LimitError. `hold` must last until there is an outcome.
void bound_building(Submission& submission, HoldBytes hold);

}  // namespace poolbook
