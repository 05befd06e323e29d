// Two chains, trajectory by trajectory.
#pragma once

#include <string>
#include <vector>

#include "analysis/gamma_method.h"
#include "results/trajectory_table.h"

namespace trefoil::analysis {

struct Tolerances {
  double plaquette = 1e-8;
  double dh = 1e-3;  // relative, where |dH| > 1
  // Molecular dynamics is chaotic. A difference beyond its tolerance counts as grown from rounding if it is
  // at most this factor times the largest one before it. With 1, the tolerances hold for every trajectory.
  double growth = 100;
  bool exact = false;  // every column but the time, bit for bit
};

enum class Agreement { identical, within_tolerance, grown_from_rounding, differs };

struct ComparedRow {
  TrajectoryRow a;
  TrajectoryRow b;
  Agreement agreement = Agreement::identical;
  std::string reason;  // if it differs
};

struct Comparison {
  std::vector<ComparedRow> rows;  // the trajectories that both chains have; never empty
  std::size_t only_in_a = 0;
  std::size_t only_in_b = 0;
  Agreement verdict = Agreement::identical;
  std::string explanation;
};

// Throws an InputError if the chains share no trajectory number.
Comparison compare_chains(const TrajectoryTable& a, const TrajectoryTable& b, const Tolerances& tolerances);

// Unless `every_row`, a long table keeps only its ends and the rows around a change of agreement.
std::string format_comparison(const Comparison& comparison, bool every_row);

}  // namespace trefoil::analysis
