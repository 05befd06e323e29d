#include "solvers/quark_solver.h"

#include <algorithm>
#include <cmath>

#include "dirac/dirac_fields.h"
#include "solvers/multigrid/batch.h"

namespace trefoil {

// It takes over where it is at least twice as fast, since it needs 40 % more memory (docs/multigrid.md).
// Without a twist the masses do not tell how light a quark is.
bool uses_multigrid(SolverMethod method, const DiracParameters& parameters, const Extents& lattice,
                    bool gpu) {
  constexpr double heaviest = 0.0012;
  constexpr std::int64_t fewest_sites = 1 << 17;
  if (parameters.flavours > 1) return false;
  if (method != SolverMethod::automatic) return method == SolverMethod::multigrid;
  return gpu && volume(lattice) >= fewest_sites && parameters.twist != 0 &&
         std::abs(parameters.twist + parameters.rho / 2) <= heaviest;
}

QuarkSolver::QuarkSolver(const GaugeField& links, const std::array<double, 4>& theta,
                         MultigridSettings multigrid)
    : fields_(std::make_unique<DiracFields>(links, theta)), multigrid_settings_(std::move(multigrid)) {}

QuarkSolver::~QuarkSolver() = default;

void QuarkSolver::begin() {
  if (multigrid_) multigrid_->begin();
}

multigrid::Multigrid& QuarkSolver::multigrid() {
  if (!multigrid_)
    multigrid_ = std::make_unique<multigrid::Multigrid>(fields_->lattice(), multigrid_settings_);
  return *multigrid_;
}

// A system joins the first group that has room for it, and a group is solved in the place of its first
// member.
void QuarkSolver::solve(std::span<const System> batch) {
  struct Group {
    bool by_multigrid;
    std::vector<const System*> systems;
  };
  std::vector<Group> groups;
  for (const System& system : batch) {
    const DiracParameters& quark = system.q.parameters();
    const bool by_multigrid =
        multigrid::can_solve(system) &&
        uses_multigrid(system.goal.method, quark, fields_->lattice().partition().global, on_gpu());
    const auto fits = [&](const System* other) {
      return multigrid::go_together(quark, other->q.parameters());
    };
    auto group = std::ranges::find_if(groups, [&](const Group& g) {
      return by_multigrid && g.by_multigrid && g.systems.size() < multigrid::widest_batch &&
             std::ranges::all_of(g.systems, fits);
    });
    if (group == groups.end()) group = groups.insert(group, {by_multigrid, {}});
    group->systems.push_back(&system);
  }
  for (const Group& group : groups) {
    if (group.by_multigrid) {
      multigrid::solve_together(multigrid(), group.systems);
    } else {
      solve_alone(*group.systems.front());
    }
  }
}

Spinor QuarkSolver::solve(const SchurOperator& q, const Spinor& b, const SolveGoal& goal, SolverWork& work,
                          const Spinor* guess) {
  std::optional<Spinor> result;
  solve(
      {q, goal, &work, Inverse{[&] { return b.clone(); }, [&](Spinor y) { result = std::move(y); }, guess}});
  return std::move(result.value());
}

}  // namespace trefoil
