#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace fakefleet {

// A mistake in the input: where it is, what is wrong and what to do.
struct InputError {
  std::string file;
  int line = 0;  // 0: the file as a whole.
  std::string field, problem, fix;
};

// "file:line: field.path: what is wrong; what to do", without the parts that are absent.
std::string Describe(const InputError& error);

// The error that refuses a guess: the same, with a word on how to allow it.
InputError Refusal(InputError guess);

// Every mistake that was found. what() describes them, one to a line.
class BadInput : public std::runtime_error {
 public:
  explicit BadInput(std::vector<InputError> errors);
  [[nodiscard]] const std::vector<InputError>& errors() const { return errors_; }

 private:
  std::vector<InputError> errors_;
};

}  // namespace fakefleet
