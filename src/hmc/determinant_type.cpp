// The types `det`, det(Q Q^+) at a shift rho, and `ratio`, one such determinant over another.
#include <fmt/core.h>

#include "hmc/determinant.h"
#include "hmc/term_keys.h"

namespace trefoil {
namespace {

class DeterminantType : public TermType {
 public:
  explicit constexpr DeterminantType(bool is_ratio) : is_ratio_(is_ratio) {}

  std::string name() const override { return is_ratio_ ? "ratio" : "det"; }
  bool has_force() const override { return true; }

  std::vector<config::Key> keys(MonomialSpec& m, const KeyContext& context) const override {
    using config::Node;
    const auto shift = [](double& rho) { return config::real(rho); };
    const auto check = [this](const Node& node) {
      if (is_ratio_ != (node.kind == Node::Kind::list))
        refuse(node, "a det takes one shift, and a ratio two: [numerator, denominator]");
    };
    const config::Binding rho =
        either(shift(m.rho[0]), Node::Kind::list, config::tuple(m.rho, shift), [this] { return is_ratio_; });
    return {
        quark_key(m, context, is_ratio_ ? config::QuarkUse::ratio : config::QuarkUse::plain),
        config::Key("rho", then(rho, check),
                    "The shift of a det, or the [numerator, denominator] of a ratio. Units of 2 kappa mu.")
            .required_if([this, &m] { return is_ratio_ && m.quark.name == m.denominator.name; },
                         "0; required for a ratio of one quark"),
        config::level_key(m), config::trace_log_key(m, context),
        config::own_solver_key(m.solver, context.solver)};
  }

  std::vector<Factor> share(const MonomialSpec& m) const override {
    std::vector<Factor> factors{{.quark = m.quark, .rho = m.rho[0]}};
    if (is_ratio_) factors.push_back({.quark = m.denominator, .rho = m.rho[1], .power = -1});
    return factors;
  }

  // A ratio starts its solves from a guess, which takes two more fields.
  WorkSpace work_space(const MonomialSpec& m, const RankShape& rank) const override {
    WorkSpace space{.kept = rank.spinor_bytes(), .probe = m.solver.shortcuts ? 2 * rank.spinor_bytes() : 0};
    for (const Factor& factor : share(m))
      space.include(solve_space(rank, dirac_parameters(factor.quark, factor.rho), m.solver)
                        .holding(is_ratio_ ? 2 * space.kept : 0));
    return space;
  }

  TuningModel tuning_model(const MonomialSpec& m) const override {
    const std::string& quark = m.quark.name;
    if (!is_ratio_) return {fmt::format("{} det {}", quark, m.rho[0]), TuningModel::Split::in_rho};
    if (m.denominator.name != quark) return {quark + "/" + m.denominator.name};
    return {fmt::format("{} {}/{}", quark, m.rho[0], m.rho[1]), TuningModel::Split::in_rho};
  }

  std::unique_ptr<Term> make(const MonomialSpec& m, const HmcSpec& /*hmc*/, const GaugeField& /*links*/,
                             QuarkSolver& solver) const override {
    return std::make_unique<Determinant>(m, solver);
  }

 private:
  bool is_ratio_;
};

const DeterminantType the_det(false);
const DeterminantType the_ratio(true);

}  // namespace

const TermType* const det_type = &the_det;
const TermType* const ratio_type = &the_ratio;

}  // namespace trefoil
