#include "command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <type_traits>

#include "base/log.h"
#include "communication/ranks.h"
#include "results/version.h"

namespace trefoil {
namespace {

// `names` are in the order of the enumeration.
template <class Enum>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Enum& target,
                        const std::vector<std::string>& names, const std::string& help) {
  const auto store = [&target, names](const std::string& name) {
    target = static_cast<Enum>(std::ranges::find(names, name) - names.begin());
  };
  return app.add_option_function<std::string>(flag, store, help)
      ->check(CLI::IsMember(names))
      ->default_str(names.at(static_cast<std::size_t>(target)));
}

void add_common_options(CLI::App& app, const CommonUse& use, CommonOptions& common, log::Level& level) {
  // CLI11 hides the options of a group without a name.
  const auto shown_if = [](bool is_used) { return is_used ? "Common options" : ""; };
  app.add_option("--output", common.output, "The output folder")
      ->type_name("DIR")
      ->group(shown_if(use.output));
  app.add_option("--set", common.settings, "Override a key of the input: a dotted path and a YAML value")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->group(shown_if(use.settings));
  add_choice(app, "--backend", common.backend.choice, {"auto", "cuda", "cpu"}, "Where the kernels run")
      ->group(shown_if(use.backend));
  add_choice(app, "--transport", common.backend.transport, {"auto", "peer", "device", "staged", "nccl"},
             "How halos and sums travel between GPUs")
      ->group(shown_if(use.backend));
  app.add_flag("--share-gpu", common.backend.share_gpu, "Let several ranks use one GPU")
      ->group(shown_if(use.backend));
  add_choice(app, "--log-level", level, {"debug", "info", "warning", "error"}, "The least level to log")
      ->group(shown_if(true));
}

void warn_of_unused_options(const Command& command, const CommonOptions& common) {
  if (common.output && !command.uses().output) log::warning("{} ignores --output", command.name());
  if (!common.settings.empty() && !command.uses().settings) log::warning("{} ignores --set", command.name());
}

template <class Value>
void add_argument(CLI::App& app, const Argument& argument, Value& target) {
  if constexpr (std::is_same_v<Value, bool>) {
    app.add_flag(argument.name, target, argument.help);
  } else {
    CLI::Option* option = app.add_option(argument.name, target, argument.help);
    constexpr bool is_optional = requires { target.has_value(); };
    if (!option->nonpositional()) option->required(!is_optional);
    if constexpr (std::is_same_v<Value, std::vector<int>> ||
                  std::is_same_v<Value, std::optional<std::pair<int, int>>>)
      option->delimiter(',');
    // These must leave the next word alone, which may be one of several folders.
    if constexpr (std::is_same_v<Value, std::vector<std::int64_t>> ||
                  std::is_same_v<Value, std::vector<double>>) {
      option->delimiter(',')->allow_extra_args(false);
    }
    if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
      option->capture_default_str();
    }
  }
}

}  // namespace

Command* parse_command_line(int argc, const char* const* argv, CommonOptions& common) {
  CLI::App app("Generates lattice QCD ensembles with twisted-clover quarks by Hybrid Monte Carlo.",
               "trefoil");
  app.set_version_flag("--version", build_description(), "Print the version, back ends and libraries");
  app.require_subcommand(0, 1);
  app.footer(
      "Exit codes: 0 done; 1 differs, damaged, or an I/O or device failure; 2 bad input;\n"
      "3 numerical failure; 75 stopped with trajectories left, so submit again.");
  log::Level level = log::Level::info;
  Command* chosen = nullptr;
  std::ranges::sort(commands(), {}, [](const auto& command) { return command->name(); });
  for (const auto& command : commands()) {
    CLI::App& options = *app.add_subcommand(command->name(), command->summary());
    options.callback([&] { chosen = command.get(); });
    for (const Argument& argument : command->arguments()) {
      std::visit([&](auto* target) { add_argument(options, argument, *target); }, argument.target);
    }
    add_common_options(options, command->uses(), common, level);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    if (ranks::is_first()) app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& failure) {
    const std::string first = argv[1];
    if (std::ranges::none_of(commands(), [&](const auto& command) { return command->name() == first; })) {
      throw InputError(
          fmt::format("'{}' is no command, and a command comes first (see trefoil --help)", first));
    }
    throw InputError(fmt::format("{} (see trefoil {} --help)", failure.what(), first));
  }
  if (chosen == nullptr) throw InputError("name a command\n" + app.help());
  log::set_level(level);
  warn_of_unused_options(*chosen, common);
  return chosen;
}

}  // namespace trefoil
