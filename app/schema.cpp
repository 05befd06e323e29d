#include <fmt/core.h>

#include "command.h"
#include "communication/ranks.h"
#include "config/reference.h"

namespace trefoil {
namespace {

class SchemaCommand : public Command {
 public:
  std::string name() const override { return "schema"; }
  std::string summary() const override { return "Print the JSON Schema of the input, for editors"; }
  CommonUse uses() const override { return {}; }
  std::vector<Argument> arguments() override {
    return {{"--markdown", &markdown_, "Print a table of the keys instead"}};
  }

  ExitCode run(const CommonOptions&) override {
    if (ranks::is_first()) fmt::print("{}", markdown_ ? input_key_reference() : input_json_schema());
    return ExitCode::done;
  }

 private:
  bool markdown_ = false;
};

const bool schema_registered = register_command<SchemaCommand>();

}  // namespace
}  // namespace trefoil
