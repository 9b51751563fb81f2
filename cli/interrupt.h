#pragma once

#include <exception>

namespace fakefleet {

// From now on SIGINT and SIGTERM say that they came and end the process with status 130, and a closed pipe ends it
// without a word.
void HandleSignals();

class Interrupted : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

// While one exists, a first signal is only noted, so that work on the database can stop where it chooses. A second
// signal still ends the process.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();
};

// Throws Interrupted if a signal has been noted.
void ThrowIfInterrupted();

}  // namespace fakefleet
