// The keys of the input. Each is declared once: here, or beside the type that it fills.
#pragma once

#include <filesystem>

#include "config/input.h"
#include "dirac/quark_keys.h"
#include "hmc/term_keys.h"
#include "keys/binding.h"
#include "solvers/solver_keys.h"

namespace trefoil::config {

constexpr const char* for_chain = "required, except by measure";

constexpr int max_monomials = 64;

// Paths are read relative to `folder`.
Binding input_keys(Input& input, const std::filesystem::path& folder);
Binding version_key();
Binding action_keys(Input& input);
Binding integrator_keys(Integrator& integrator);

// Binds and checks a whole labelled tree.
Input read_tree(const Node& root, const std::filesystem::path& folder, InputUse use = InputUse::any);
Node write_tree(Input input);

}  // namespace trefoil::config
