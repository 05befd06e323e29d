// The types `rational`, some poles of a quark's rational approximation, and `correction`, its error.
#include <fmt/core.h>

#include <algorithm>

#include "hmc/rational.h"
#include "hmc/term_keys.h"
#include "solvers/lanczos.h"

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

  // The pseudofermion; then the solutions, with either the Lanczos process or the CG that refines them.
  WorkSpace work_space(const MonomialSpec& m, const Geometry& geometry) const override {
    const SpinorBytes bytes(m, geometry);
    const std::size_t poles = m.poles[1] - m.poles[0] + 1;
    const std::size_t vector = bytes.inner == Precision::full ? bytes.full : bytes.full / 2;
    return {bytes.full,
            poles * bytes.full + std::max(bytes.cg, (Lanczos::ring_size(bytes.inner) + 2 + poles) * vector)};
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

  // The pseudofermion; then the noise and the result, with the Lanczos process.
  WorkSpace work_space(const MonomialSpec& m, const Geometry& geometry) const override {
    const std::size_t full = SpinorBytes(m, geometry).full;
    return {full, 2 * full + (Lanczos::ring_size(Precision::full) + 3) * full};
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
