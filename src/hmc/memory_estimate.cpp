#include <algorithm>

#include "dirac/fermion_force.h"
#include "hmc/hmc.h"
#include "hmc/term_type.h"
#include "solvers/multigrid/multigrid.h"

namespace trefoil {

WorkSpace trajectory_space(const HmcSpec& spec, const TrajectoryRequest& checks, const RankShape& rank) {
  // What a kick holds for the terms that it has done, while it solves for the next.
  struct Held {
    std::size_t insertions = 0;
    std::size_t probes = 0;  // the solutions that a force gradient starts its second force from
  };
  Held plain;
  std::vector<Held> gradients(spec.integrator.levels.size());
  // The checks keep the end point, and the reversal then takes all that the trajectory took.
  const std::size_t end_point = checks.check_reversibility || checks.measure_forces ? rank.link_bytes() : 0;
  const std::size_t reversal = checks.check_reversibility ? end_point : 0;
  WorkSpace whole{.kept = rank.link_bytes() + rank.momentum_bytes()};  // the start field and the momenta
  std::size_t pseudofermions = 0;
  for (const MonomialSpec& term : terms_of(spec)) {
    WorkSpace own = term.type->work_space(term, rank);
    // Multigrid takes the forces of similar masses in one batch.
    const DiracParameters quark = dirac_parameters(term.quark, term.rho[0]);
    const auto joins = [&](const MonomialSpec& other) {
      const DiracParameters theirs = dirac_parameters(other.quark, other.rho[0]);
      return !other.quark.rational && multigrid::go_together(quark, theirs) &&
             solve_space(rank, theirs, other.solver).multigrid;
    };
    if (own.multigrid)
      own.include(solve_space(rank, quark, term.solver,
                              static_cast<int>(std::ranges::count_if(spec.monomials, joins))));
    pseudofermions += own.kept;
    whole.include(own.holding(reversal));
    if (!term.type->has_force()) continue;
    const std::size_t insertions = term.quark.csw != 0 ? FermionForce::bytes(rank.sites_with_halos()) : 0;
    // After the solve come the bilinears, with the insertions and six spinors.
    const auto force_in = [&](Held& kick, std::size_t held) {
      const std::size_t earlier = std::exchange(kick.insertions, std::max(kick.insertions, insertions));
      whole.include({held + std::max(own.passing + earlier, kick.insertions + 6 * own.kept)});
    };
    Held alone;
    force_in(alone, end_point);
    force_in(plain, reversal);
    if (!has_force_gradient(spec.integrator.levels.at(term.level).scheme)) continue;
    Held& gradient = gradients[term.level];
    // The first force fills the displacement and makes the probes. The second keeps the links, and uses them
    // up.
    std::size_t all_probes = 0;
    for (const MonomialSpec& other : spec.monomials)
      all_probes += other.level == term.level ? other.type->work_space(other, rank).probe : 0;
    force_in(gradient, reversal + std::max(rank.momentum_bytes() + gradient.probes,
                                           rank.link_bytes() + all_probes - gradient.probes));
    whole.include({reversal + rank.link_bytes() + rank.momentum_bytes() + all_probes});
    gradient.probes += own.probe;
  }
  return whole.holding(pseudofermions);
}

}  // namespace trefoil
