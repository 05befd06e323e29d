// The failures that end a command, each with its exit code.
#pragma once

#include <stdexcept>
#include <string>

namespace trefoil {

enum class ExitCode { done = 0, failure = 1, bad_input = 2, numerical_failure = 3, submit_again = 75 };

class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

struct InputError : Error {
  explicit InputError(const std::string& message) : Error(ExitCode::bad_input, message) {}
};

// A file cannot be read or written, or is damaged.
struct IoError : Error {
  explicit IoError(const std::string& message) : Error(ExitCode::failure, message) {}
};

struct DeviceError : Error {
  explicit DeviceError(const std::string& message) : Error(ExitCode::failure, message) {}
};

// Follows from global sums, so all ranks throw it together.
struct NumericalError : Error {
  explicit NumericalError(const std::string& message) : Error(ExitCode::numerical_failure, message) {}
};

}  // namespace trefoil
