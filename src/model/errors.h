#pragma once

#include <stdexcept>

namespace poolbook {

// What a user sent or asked for cannot be understood. The message names the cause, for that user.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Input past one of the limits in limits.h.
struct LimitError : InputError {
  using InputError::InputError;
};

// What was asked for is no longer in the store.
struct PrunedError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The store could not be opened, read or written.
struct StoreError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace poolbook
