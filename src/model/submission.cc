#include "model/submission.h"

#include <algorithm>
#include <future>

namespace poolbook {

const Version* version_in(const Item& item) {
  const auto* input = std::get_if<Input>(&item);
  return input != nullptr ? std::get_if<Version>(&input->change) : nullptr;
}

std::size_t Submission::bytes() const {
  std::size_t total = items.size() * sizeof(Item);
  for (const Item& item : items) {
    if (const auto* input = std::get_if<Input>(&item)) total += input->event.data->size();
  }
  return total;
}

Receipt& Receipt::operator+=(const Receipt& later) {
  accepted += later.accepted;
  duplicates += later.duplicates;
  ignored += later.ignored;
  late += later.late;
  last_seq = std::max(last_seq, later.last_seq);
  return *this;
}

Receipt Sink::store(Submission submission) {
  const auto promise = std::make_shared<std::promise<Outcome>>();
  std::future<Outcome> future = promise->get_future();
  submit(std::move(submission), [promise](Outcome outcome) { promise->set_value(std::move(outcome)); });
  const Outcome outcome = future.get();
  if (const auto* failure = std::get_if<std::exception_ptr>(&outcome)) std::rethrow_exception(*failure);
  return std::get<Receipt>(outcome);
}

}  // namespace poolbook
