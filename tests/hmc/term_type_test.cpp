// A type of term that this file alone defines, as docs/architecture.md describes it.
#include "hmc/term_type.h"

#include <gtest/gtest.h>

#include "base/errors.h"
#include "config/input.h"
#include "gauge/action.h"
#include "gauge/update.h"
#include "hmc/hmc.h"
#include "hmc/term.h"
#include "hmc/term_keys.h"
#include "random/stream.h"
#include "reference/transfer.h"

namespace trefoil {
namespace {

// More of the Wilson action, with a coupling of its own.
class PlaquetteType : public TermType {
 public:
  std::string name() const override { return "plaquette"; }
  bool has_force() const override { return true; }
  std::vector<config::Key> keys(MonomialSpec& m, const KeyContext& /*context*/) const override {
    if (!m.own.has_value()) m.own = 0.0;
    return {config::Key("beta", config::real(std::any_cast<double&>(m.own)), "Its coupling.").required(),
            config::level_key(m)};
  }
  std::vector<Factor> share(const MonomialSpec& /*m*/) const override { return {}; }
  WorkSpace work_space(const MonomialSpec& /*m*/, const RankShape& /*rank*/) const override { return {}; }
  TuningModel tuning_model(const MonomialSpec& /*m*/) const override { return {name()}; }
  std::unique_ptr<Term> make(const MonomialSpec& m, const HmcSpec& /*hmc*/, const GaugeField& links,
                             QuarkSolver& solver) const override {
    HmcSpec wilson;
    wilson.gauge.beta = std::any_cast<double>(m.own);
    return gauge_type->make(m, wilson, links, solver);
  }
};

class NewTermType : public testing::Test {
 protected:
  void SetUp() override { monomial_types().push_back(&type_); }
  void TearDown() override { monomial_types().pop_back(); }

  static Input input_with(const std::string& action) {
    return parse_input("lattice: {size: [2, 2, 2, 4]}\nintegrator: {levels: [{steps: 4}]}\naction: " +
                       action);
  }

  static double dh_of(const Input& input) {
    const Lattice lattice(reference::partition_for_ranks(input.lattice.size));
    GaugeField links = reference::to_device(lattice, reference::random_links(input.lattice.size, 0.3, 7));
    QuarkSolver solver(links, input.hmc.theta);
    RandomStream random({}, 0);
    return Hmc(input.hmc, links, solver).run({}, random).dh;
  }

 private:
  PlaquetteType type_;
};

TEST_F(NewTermType, IsReadWrittenAndIntegrated) {
  const Input split = parse_input(
      to_yaml(input_with("{gauge: {c1: 0, beta: 4}, monomials: [{type: plaquette, beta: 1.5, level: 0}]}")));
  EXPECT_EQ(split.hmc.monomials.at(0).name, "plaquette");
  const double whole = dh_of(input_with("{gauge: {c1: 0, beta: 5.5}}"));
  EXPECT_GT(std::abs(whole), 1e-3);
  EXPECT_NEAR(dh_of(split), whole, 1e-9);
}

TEST_F(NewTermType, KeepsItsKeysToItself) {
  try {
    input_with(
        "{gauge: {c1: 0, beta: 4}, quarks: {u: {kappa: 0.1}}, "
        "monomials: [{type: det, quark: u, beta: 1, level: 0}]}");
    FAIL() << "a det took the key";
  } catch (const InputError& error) {
    EXPECT_NE(std::string(error.what()).find("only a plaquette has this key"), std::string::npos);
  }
}

}  // namespace
}  // namespace trefoil
