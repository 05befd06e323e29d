// The types `rational`, some poles of a quark's rational approximation, and `correction`, its error.
#include <fmt/core.h>

#include <algorithm>

#include "hmc/rational.h"
#include "hmc/term_keys.h"

namespace trefoil {
namespace {

class RationalType : public TermType {
 public:
  std::string name() const override { return "rational"; }
  bool has_force() const override { return true; }

  std::vector<config::Key> keys(MonomialSpec& m, const KeyContext& context) const override {
    const auto check = [&m](const config::Node& node) {
      if (m.poles[0] > m.poles[1]) refuse(node, "the first pole must not come after the last");
      if (m.poles[1] >= degree_of(m.quark)) {
        refuse(node, fmt::format("'{}' has the poles 0 to {}, and no pole {}", m.quark.name,
                                 degree_of(m.quark) - 1, m.poles[1]));
      }
    };
    const config::Binding poles = config::tuple(m.poles, [](int& pole) { return config::integer(pole, 0); });
    const auto interval = [](std::array<double, 2>& ends) {
      return then(config::tuple(ends, [](double& end) { return config::real(end, config::positive); }),
                  [&ends](const config::Node& node) {
                    if (!(ends[0] < ends[1]))
                      refuse(node, "the lower end comes first, and must be below the upper one");
                  });
    };
    return {
        quark_key(m, context, config::QuarkUse::rational),
        config::Key("poles", then(poles, check),
                    "The first and the last pole of a rational monomial. 0 is the largest shift.")
            .otherwise("all", [&m] { m.poles[1] = degree_of(m.quark) - 1; }),
        config::Key(
            "polynomial", config::optional(m.polynomial, interval),
            "Makes the forces fixed polynomials, which are reversible at any force tolerance. The interval "
            "runs from the usual lowest eigenvalue of Q Q^+ to above the highest.")
            .otherwise("none"),
        config::level_key(m),
        config::trace_log_key(m, context),
        config::own_solver_key(m.solver, context.solver)};
  }

  std::vector<Factor> share(const MonomialSpec& m) const override {
    std::vector<Factor> factors;
    for (int pole = m.poles[0]; pole <= m.poles[1]; ++pole)
      factors.push_back({.kind = Factor::Kind::pole, .quark = m.quark, .pole = pole});
    return factors;
  }

  WorkSpace work_space(const MonomialSpec& m, const RankShape& rank) const override {
    const DiracParameters quark = dirac_parameters(m.quark);
    WorkSpace space = multi_shift_space(rank, quark, m.solver, m.poles[1] - m.poles[0] + 1);
    space.kept = rank.spinor_bytes(quark.flavours);
    return space;
  }

  TuningModel tuning_model(const MonomialSpec& m) const override {
    return {fmt::format("{} poles {}-{}", m.quark.name, m.poles[0], m.poles[1]),
            TuningModel::Split::by_poles};
  }

  std::unique_ptr<Term> make(const MonomialSpec& m, const HmcSpec& /*hmc*/, const GaugeField& /*links*/,
                             QuarkSolver& solver) const override {
    return std::make_unique<Rational>(m, solver);
  }
};

class CorrectionType : public TermType {
 public:
  std::string name() const override { return "correction"; }
  bool has_force() const override { return false; }

  std::vector<config::Key> keys(MonomialSpec& m, const KeyContext& context) const override {
    return {quark_key(m, context, config::QuarkUse::rational), config::level_key(m),
            config::own_solver_key(m.solver, context.solver)};
  }

  std::vector<Factor> share(const MonomialSpec& m) const override {
    return {{.kind = Factor::Kind::correction, .quark = m.quark}};
  }

  // The Lanczos process with its result and its last vector, or a series that solves for all poles.
  WorkSpace work_space(const MonomialSpec& m, const RankShape& rank) const override {
    const DiracParameters quark = dirac_parameters(m.quark);
    const std::size_t field = rank.spinor_bytes(quark.flavours);
    WorkSpace space =
        m.solver.shortcuts
            ? lanczos_space(rank, quark.flavours, Precision::full).holding(2 * field)
            : multi_shift_space(rank, quark, m.solver, m.quark.rational.value().degree).holding(3 * field);
    if (m.solver.inner_precision(rank.gpu) != Precision::full) space.precisions.insert(Precision::single);
    space.kept = field;
    return space;
  }

  TuningModel tuning_model(const MonomialSpec& m) const override { return {m.quark.name + " correction"}; }

  std::unique_ptr<Term> make(const MonomialSpec& m, const HmcSpec& /*hmc*/, const GaugeField& /*links*/,
                             QuarkSolver& solver) const override {
    return std::make_unique<Correction>(m, solver);
  }
};

const RationalType the_rational{};
const CorrectionType the_correction{};

}  // namespace

const TermType* const rational_type = &the_rational;
const TermType* const correction_type = &the_correction;

}  // namespace trefoil
