// The device memory that solves take, from which the estimate for a job is put together.
#pragma once

#include <set>

#include "dirac/parameters.h"
#include "lattice/gauge_field.h"
#include "lattice/spinor.h"
#include "solvers/parameters.h"

namespace trefoil {

// The rank that an estimate is for. It need not be one of this job's.
struct RankShape {
  Partition partition;
  bool gpu;
  Geometry geometry = make_geometry(partition);
  MultigridSettings multigrid{};

  // A block that is too large to run still gets its estimate, so these are not Geometry's ints.
  std::size_t sites() const { return volume(partition.local()); }
  std::size_t sites_with_halos() const { return trefoil::sites_with_halos(geometry); }

  // Of one field.
  std::size_t link_bytes() const { return LinkView::Storage::bytes(sites_with_halos()); }
  std::size_t momentum_bytes() const { return MomentumView::Storage::bytes(sites()); }
  std::size_t spinor_bytes(int flavours = 1, Precision precision = Precision::full) const {
    return Spinor::bytes(flavours * sites() / 2, precision);
  }
};

// In bytes.
struct WorkSpace {
  std::size_t passing = 0;  // at most, while the work is under way
  std::size_t kept = 0;     // by a term, through the whole trajectory
  // What QuarkSolver builds for it, and then keeps: links and clover term in these precisions, and multigrid.
  std::set<Precision> precisions{};
  bool multigrid = false;
  std::size_t probe = 0;  // kept by a term from the first force of a force gradient for the second

  // For work that comes before or after this.
  void include(const WorkSpace& other);
  // With fields that are held meanwhile.
  WorkSpace holding(std::size_t bytes) const { return {passing + bytes, kept, precisions, multigrid, probe}; }
};

// A batch of so many solves with Q or Q Q^+, with the sources and solutions of those that run together.
WorkSpace solve_space(const RankShape& rank, const DiracParameters& quark, const SolverSettings& settings,
                      int batch = 1);

// The same for D on all sites.
WorkSpace propagator_space(const RankShape& rank, const DiracParameters& quark,
                           const SolverSettings& settings, int batch);

// These two leave out the source.
WorkSpace multi_shift_space(const RankShape& rank, const DiracParameters& quark,
                            const SolverSettings& settings, int poles);
WorkSpace lanczos_space(const RankShape& rank, int flavours, Precision precision);

}  // namespace trefoil
