#include "solvers/solver_keys.h"

namespace trefoil::config {

std::vector<Key> basic_solver_keys(SolverSettings& s) {
  constexpr Bounds tolerance{0, 1, true};
  const auto precision = [](Precision& p) {
    return choice<Precision>(
        p, {{"double", Precision::full}, {"single", Precision::single}, {"half", Precision::half}});
  };
  return {
      Key("tolerance",
          mapping(
              {Key("force", real(s.force_tolerance, tolerance), "In forces."),
               Key("action", real(s.action_tolerance, tolerance), "In heat baths, actions and monitors.")}),
          "Bounds on the norm of the true residual. Not squared."),
      Key("relative", flag(s.relative), "Whether the tolerances are relative to the norm of the source."),
      Key("max_iterations", integer(s.max_iterations, 1), "A solve that needs more has failed."),
      Key("method",
          choice<SolverMethod>(s.method, {{"auto", SolverMethod::automatic},
                                          {"cg", SolverMethod::cg},
                                          {"multigrid", SolverMethod::multigrid}}),
          "For determinants, ratios and monitors. Rational monomials always use multi-shift CG."),
      Key("precision", automatic(s.precision, precision),
          "Of the inner iterations; auto is half on a GPU and double on a CPU. Results hold in double."),
      Key("shortcuts", flag(s.shortcuts),
          "If false, every system is solved to the stated tolerance, from zero."),
  };
}

Key own_solver_key(SolverSettings& settings, SolverSettings& defaults) {
  return {"solver",
          inheriting(mapping(basic_solver_keys(settings)), mapping(basic_solver_keys(defaults)), "solver"),
          "What differs here from the solver section."};
}

}  // namespace trefoil::config
