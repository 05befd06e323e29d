// The stages of an import, in the order in which they run.
#pragma once

#include <filesystem>

#include "config/input.h"
#include "config/tmlqcd/script.h"

namespace trefoil::config::tmlqcd {

// What each kind of block may hold, separated by spaces. Nothing for a type that is refused or dropped whole.
std::string global_keywords();
std::string integrator_keywords();
std::optional<std::string> monomial_keywords(const Block& block);
std::optional<std::string> reweighting_keywords(const Block& block);
std::optional<std::string> measurement_keywords(const Block& block);
std::optional<std::string> operator_keywords(const Block& block);

void convert_globals(const Script& script, const std::filesystem::path& folder, Input& input, Notes& notes);
void convert_process_grid(const Script& script, std::optional<int> ranks, Input& input, Notes& notes);
void convert_integrator(const Script& script, Input& input, Notes& notes);
void convert_monomials(const Script& script, Input& input, Notes& notes);
void convert_measurements(const Script& script, Input& input, Notes& notes);

// An input without an integrator, for stored configurations. Its conversion takes the place of the last
// three.
bool is_offline(const Script& script);
void convert_offline(const Script& script, Input& input, Notes& notes);

// These only tune tmLQCD's solvers and libraries.
constexpr const char* solver_keywords =
    " Solver MaxSolverIterations mcgdelta UseExternalInverter UseSloppyPrecision RefinementPrecision "
    "UseCompression";

double kappa_of(const Block& block, const char* keyword, const char* why_required);

// Kappa, and CSW if `has_clover`. Both are required, since a block inherits neither.
Quark quark_of(const Block& block, bool has_clover);

// The papers' a mu for a value of 2 kappa mu.
double twisted_mass(const Block& block, const char* keyword, double kappa);

// A bound on the residual for one on its square.
double tolerance_of(const Block& block, const char* keyword, double fallback);

bool asks_for_multigrid(const Block& block);

// Equal but for their names.
bool same_quark(const Quark& a, const Quark& b);

}  // namespace trefoil::config::tmlqcd
