// The gauge action as a term. Its couplings are HmcSpec::gauge.
#include "gauge/action.h"
#include "hmc/term.h"
#include "hmc/term_keys.h"

namespace trefoil {
namespace {

class GaugeTerm : public Term {
 public:
  GaugeTerm(const GaugeAction& couplings, const GaugeField& links) : couplings_(couplings), links_(&links) {}

  double heat_bath(RandomStream& /*random*/, SolverWork& work) override { return action(work); }
  double action(SolverWork& /*work*/) override { return gauge_action(*links_, couplings_); }
  void add_force(Kick& kick, double weight, SolverWork& work) override {
    as_monomial("gauge", work, [&] { gauge_kick(kick.momenta, *links_, couplings_, -weight); });
  }

 private:
  GaugeAction couplings_;
  const GaugeField* links_;
};

class GaugeType : public TermType {
 public:
  std::string name() const override { return "gauge"; }
  bool has_force() const override { return true; }

  // It has a section of its own in `action`.
  std::vector<config::Key> keys(MonomialSpec& m, const KeyContext& context) const override {
    using config::Key;
    using config::real;
    GaugeAction& gauge = context.hmc.gauge;
    const config::Binding type = config::choice<double>(
        gauge.c1, {{"wilson", 0}, {"tlsym", -1.0 / 12}, {"iwasaki", -0.331}, {"dbw2", -1.4088}});
    const config::Binding section = config::mapping({
        Key("type", type, "Sets c1 to 0, -1/12, -0.331 or -1.4088.").otherwise("give this or c1"),
        Key("c1", real(gauge.c1), "The weight of the rectangles; that of the plaquettes is 1 - 8 c1.")
            .otherwise("give this or type")
            .written_if([type] { return type.write().kind == config::Node::Kind::empty; }),
        Key("beta", real(gauge.beta, {.low = 0}), "The inverse coupling.").required(),
        Key("anisotropy", real(gauge.anisotropy, {-1, 1, true}),
            "Weights temporal plaquettes by 1 + this, spatial ones by 1 - this. Not the ratio of spacings.")
            .written_if([&gauge] { return gauge.anisotropy != 0; }),
        Key("level", config::level_key(m).value, "The integrator level of the gauge force.").written_if([&m] {
          return m.level != 0;
        }),
    });
    const auto check = [](const config::Node& node) {
      if ((node.find("type") == nullptr) == (node.find("c1") == nullptr))
        refuse(node, "give either 'type' (wilson, tlsym, iwasaki or dbw2) or 'c1', and not both");
    };
    return {Key("gauge", then(section, check), "The gauge action.").required()};
  }

  std::vector<Factor> share(const MonomialSpec& /*m*/) const override { return {}; }
  WorkSpace work_space(const MonomialSpec& /*m*/, const RankShape& /*rank*/) const override { return {}; }
  TuningModel tuning_model(const MonomialSpec& /*m*/) const override { return {name()}; }

  std::unique_ptr<Term> make(const MonomialSpec& /*m*/, const HmcSpec& hmc, const GaugeField& links,
                             QuarkSolver& /*solver*/) const override {
    return std::make_unique<GaugeTerm>(hmc.gauge, links);
  }
};

const GaugeType the_gauge_action{};

}  // namespace

const TermType* const gauge_type = &the_gauge_action;

}  // namespace trefoil
