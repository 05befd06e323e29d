// The keys of the input. Each is declared once, in keys.cpp, action_keys.cpp or monitor_keys.cpp.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/input.h"
#include "keys/binding.h"

namespace trefoil::config {

constexpr int max_monomials = 64;
constexpr int max_levels = 10;

// Paths are read relative to `folder`.
Binding input_keys(Input& input, const std::filesystem::path& folder);
Binding version_key();
Binding action_keys(Input& input);
Binding integrator_keys(Integrator& integrator);
Binding monitor_keys(Input& input);

// The solver block of a monomial or a monitor.
Key own_solver_key(SolverSettings& settings, SolverSettings& defaults);

// The name of one of `quarks`, which is copied to `quark`.
Binding quark_reference(Quark& quark, const std::vector<Quark>& quarks);
std::vector<Key> basic_quark_keys(Quark& quark);

// Binds and checks a whole labelled tree.
Input read_tree(const Node& root, const std::filesystem::path& folder);
Node write_tree(Input input);

}  // namespace trefoil::config
