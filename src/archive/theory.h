// An input's theory, in the terms of QCDml.
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "config/input.h"

namespace trefoil {

// Elements with their text, in the order of the schema.
using Parameters = std::vector<std::pair<std::string, std::string>>;

struct StatedAction {
  std::string element;  // "iwasakiRGGluonAction"
  std::string formula;
  Parameters parameters;

  auto operator<=>(const StatedAction&) const = default;
};

struct Theory {
  Extents size{};
  StatedAction gluon;
  std::vector<StatedAction> quarks;
  std::array<bool, 4> is_antiperiodic{};  // for the quarks

  bool operator==(const Theory&) const = default;
};

// Throws an InputError with the reason if QCDml cannot state it.
Theory stated_theory(const Input& input);

// The rational approximations that no monomial corrects, so that the ensemble needs reweighting.
Parameters uncorrected_rationals(const Input& input);

// "4x4x4x8, plaquetteGluonAction (beta 5.7)"
std::string theory_text(const Theory& theory);

}  // namespace trefoil
