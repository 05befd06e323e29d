// The resolved input: every default filled in, every name looked up, and all of it checked.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dirac/quark_keys.h"
#include "hmc/parameters.h"
#include "lattice/partition.h"
#include "measure/monitor.h"
#include "random/parameters.h"

namespace trefoil {

struct LatticeSettings {
  Extents size{};
  std::optional<Extents> ranks;     // chosen at start if not given
  std::array<bool, 4> self_halo{};  // a rank that is alone along these directions exchanges halos with itself
};

enum class StartKind { hot, cold, file };

struct Start {
  StartKind kind = StartKind::hot;
  std::filesystem::path file;  // absolute; reading the input does not open it
  bool tile = false;           // a smaller field is repeated to fill the lattice
};

// What follows when the spectrum leaves the range of a rational approximation, after thermalisation.
enum class OutOfRange { stop, warn };

struct RunSettings {
  std::int64_t trajectories = 1000;  // the chain is first_trajectory to first_trajectory + trajectories - 1
  std::int64_t first_trajectory = 0;
  std::int64_t thermalise = 0;  // trajectories numbered below this skip the accept step
  Start start;
  int save_every = 10;               // conf.NNNN; 0 keeps none
  int save_precision = 64;           // bits in conf.NNNN, 32 or 64
  int checkpoint_every = 1;          // 0: only when a job ends
  std::optional<double> wall_time;   // seconds; by default the end of the SLURM job
  std::string ensemble = "trefoil";  // for the logical file name
  std::string series;                // of this replica, likewise; may be empty
  OutOfRange out_of_range = OutOfRange::stop;
};

struct Input {
  LatticeSettings lattice;
  HmcSpec hmc;  // each monomial holds copies of its quarks and its complete solver settings
  std::vector<Quark> quarks;
  config::SharedCouplings couplings;
  bool incomplete_action = false;  // the monomials need not multiply to the determinants of the quarks
  SolverSettings solver;           // the defaults that monomials and monitors started from
  RandomSettings random;
  RunSettings run;
  MonitorList monitors;
  bool makes_chain = true;  // or it is for `measure` alone, and has no gauge action, monomials or integrator
};

// What an input must have. With `any`, one that has monitors may lack both the gauge action and the
// integrator.
enum class InputUse { any, chain, measuring };

// `overrides` are KEY=VALUE, a dotted path and a YAML value. Both functions throw an InputError that names
// the file, the line and the key. Paths in the text are relative to the folder of `file`.
Input load_input(const std::filesystem::path& file, const std::vector<std::string>& overrides = {},
                 InputUse use = InputUse::any);
Input parse_input(std::string_view text, const std::filesystem::path& file = "input",
                  const std::vector<std::string>& overrides = {}, InputUse use = InputUse::any);

// What is allowed, but seldom meant. `load_input` logs it.
std::vector<std::string> input_warnings(const Input& input);

// Complete YAML that reads back to the same values.
std::string to_yaml(const Input& input);

// One line for each difference, such as "action.gauge.beta: 1.726 -> 1.778".
struct InputChanges {
  std::vector<std::string> refused;   // another lattice, random stream or theory: not the same chain
  std::vector<std::string> recorded;  // the same chain, sampled or watched in another way
  std::vector<std::string> warnings;  // the same chain, but for a small change of the action
};

InputChanges input_changes(const Input& before, const Input& after);

}  // namespace trefoil
