// A command of the program. Each is one file in this folder, which derives from Command and ends with
//   const bool name_registered = register_command<NameCommand>();
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/errors.h"
#include "communication/start.h"
#include "device/backend.h"

namespace trefoil {

struct CommonOptions {
  std::optional<std::string> output;  // --output
  std::vector<std::string> settings;  // each --set KEY=VALUE
  BackendOptions backend;             // for start_backend, in the commands that compute
};

// The common options that have an effect on a command. It accepts the others too, and leaves them out of
// --help.
struct CommonUse {
  bool output = false;
  bool settings = false;
  bool backend = false;
};

// "--name" is an option, or a flag if its target is a bool; "NAME" is positional, and required unless its
// target is optional. A target's initial value is the default. Lists of numbers are separated by commas.
struct Argument {
  std::string name;
  std::variant<bool*, int*, double*, std::string*, std::optional<std::int64_t>*, std::optional<double>*,
               std::optional<std::string>*, std::optional<std::pair<int, int>>*, std::vector<int>*,
               std::vector<std::int64_t>*, std::vector<double>*, std::vector<std::string>*>
      target;
  std::string help;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual std::string name() const = 0;
  virtual std::string summary() const = 0;
  virtual std::vector<Argument> arguments() = 0;
  virtual CommonUse uses() const { return {.output = true, .settings = true, .backend = true}; }
  // Called on every rank.
  virtual ExitCode run(const CommonOptions& common) = 0;
};

inline std::vector<std::unique_ptr<Command>>& commands() {
  static std::vector<std::unique_ptr<Command>> all;
  return all;
}

template <class Derived>
bool register_command() noexcept {
  commands().push_back(std::make_unique<Derived>());
  return true;
}

}  // namespace trefoil
