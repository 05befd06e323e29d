#include "config/input.h"
#include "samples.h"

namespace trefoil::test {
namespace {

std::string refusal_of(const std::string& text) {
  return refusal([&] { parse_input(text, "run.yaml"); });
}

void expect_refused(const std::vector<Mistake>& mistakes) {
  for (const Mistake& m : mistakes) {
    EXPECT_TRUE(mentions(refusal_of(edited(sample("plain.yaml"), m.from, m.to)), m.message)) << m.to;
  }
}

TEST(Refusal, NamesUnknownRepeatedAndMissingKeys) {
  expect_refused({
      {"beta", "bta", {"run.yaml:4: action.gauge.bta: unknown key", "did you mean 'beta'"}},
      {"monitor", "monitors", {"run.yaml:26: monitors:", "did you mean 'monitor'"}},
      {"seed", "Seed", {"run.yaml:24: run.Seed:", "did you mean 'seed'"}},
      {"seed: 7", "thermalize: 7", {"did you mean 'thermalise'"}},
      {"rho: 0.1", "rho:0.1", {"run.yaml:10:", "a colon needs a space"}},
      {"mu: 0.0053", "mu: 0,0053", {"run.yaml:6:", "decimal point"}},
      {"seed: 7", "seed: 7\n  seed: 8", {"run.yaml:25: run.seed: repeated key", "run.yaml:24"}},
      {"level: 2}", "level: 2, level: 3}", {"run.yaml:11: action.monomials.1.level: repeated key"}},
      {"monitor:", "run: {}\nmonitor:", {"run.yaml:26: run: repeated key", "run.yaml:23"}},
      {", beta: 1.726", "", {"run.yaml:4: action.gauge:", "'beta' is missing"}},
      {"type: iwasaki, ", "", {"run.yaml:4:", "either 'type'"}},
      {"type: iwasaki", "type: iwasaki, c1: 0", {"run.yaml:4:", "not both"}},
      {"rho: 0.1, level: 1", "rho: 0.1", {"run.yaml:10: action.monomials.0:", "'level' is missing"}},
      {"{every: 10}", "{}", {"run.yaml:27: monitor.spectrum:", "'every' is missing"}},
      {"lattice:", "version: 2\nnew: 1\nlattice:", {"run.yaml:1: version:", "reads version 1"}},
  });
}

TEST(Refusal, AFloorLiesBelowTheRangeAndNeedsACorrection) {
  expect_refused(
      {{"4.7]}", "4.7], floor: 1e-4}", {"run.yaml:8: action.quarks.heavy.rational.floor:", "lower bound"}}});
  const std::string with_floor = edited(sample("plain.yaml"), "4.7]}", "4.7], floor: 1e-5}");
  EXPECT_EQ(parse_input(to_yaml(parse_input(with_floor))).quarks[1].rational.value().floor, 1e-5);
  EXPECT_TRUE(mentions(refusal_of(edited(with_floor, "    - {type: correction, quark: heavy}\n", "")),
                       {"run.yaml:8: action.quarks.heavy.rational.floor:", "type correction"}));
}

TEST(Refusal, NamesWrongValues) {
  expect_refused({
      {"1.726", "high", {"run.yaml:4: action.gauge.beta: expected a finite number", "'high'"}},
      {"1.726", ".nan", {"action.gauge.beta:", "finite"}},
      {"1.726", "inf", {"action.gauge.beta:", "finite"}},
      {"1.726", "1e999", {"action.gauge.beta:", "finite"}},
      {"1.726", "1.726d0", {"action.gauge.beta:", "'1.726d0'"}},
      {"1.726", "[1.726]", {"action.gauge.beta:", "a list of 1"}},
      {"1.726", "1.726, anisotropy: 1", {"action.gauge.anisotropy:", "between -1 and 1"}},
      {"0.0053", "\u22120.0053", {"action.quarks.light.mu:", "not ASCII"}},
      {"kappa: 0.1400645", "kappa: -0.14", {"run.yaml:6: action.quarks.light.kappa:", "between 0 and 1"}},
      {"seed: 7", "seed:", {"run.yaml:24: run.seed:", "no value"}},
      {"seed: 7", "seed: -7", {"run.seed:", "whole number from 0"}},
      {"seed: 7", "seed: 18446744073709551616", {"run.seed:", "too large"}},
      {"seed: 7", "seed: 2147483648\n  generator: ranlux", {"run.yaml:24: run.seed:", "2^31"}},
      {"seed: 7", "start: conf.0100", {"run.start:", "hot or cold", "file"}},
      {"seed: 7", "save_precision: 48", {"run.save_precision:", "32 or 64"}},
      {"seed: 7", "ensemble: <b>", {"run.ensemble:", "letters"}},
      {"\"24:00:00\"", "24", {"run.yaml:25: run.wall_time:", "24h"}},
      {"\"24:00:00\"", "\"24:00\"", {"run.wall_time:", "24:00:00"}},
      {"\"24:00:00\"", "\"1:75:00\"", {"run.wall_time:"}},
      {"steps: 12", "steps: 1.5", {"run.yaml:22: integrator.levels.3.steps:", "whole number"}},
      {"steps: 12", "steps: 0", {"integrator.levels.3.steps:", "from 1"}},
      {"scheme: 2mn", "scheme: leapfrg", {"run.yaml:19:", "did you mean 'leapfrog'"}},
      {"24, 48", "24, 47", {"run.yaml:2: lattice.size.3:", "odd"}},
      {"24, 48", "48", {"run.yaml:2: lattice.size:", "a list of 4", "found a list of 3"}},
      {"48]", "48]\n  ranks: [1, 8, 1, 1]", {"run.yaml:3: lattice.ranks:", "extent 24 in y"}},
      {"[4.7e-5, 4.7]", "[4.7, 4.7e-5]", {"run.yaml:8: action.quarks.heavy.rational.range:", "lower bound"}},
      {"mu_sigma: 0.1408", "mu: 0.1, mu_sigma: 0.1408", {"action.quarks.heavy.mu:", "has no mu"}},
      {"mu_sigma: 0.1408, ", "", {"action.quarks.heavy.mu_delta:", "give mu_sigma"}},
      {"every: 1, quark: light",
       "every: 1, quark: heavy",
       {"run.yaml:28: monitor.correlators.quark:", "doublet"}},
  });
}

TEST(Refusal, NamesMonomialsThatMakeNoSense) {
  expect_refused({
      {"det, quark: light",
       "det, quark: lihgt",
       {"run.yaml:10: action.monomials.0.quark:", "did you mean 'light'"}},
      {"det, quark: light", "det, quark: heavy", {"action.monomials.0.quark:", "rational approximation"}},
      {"det, quark: light", "det, quark: [light, light]", {"only a ratio"}},
      {"correction, quark: heavy", "correction, quark: light", {"run.yaml:16:", "no key 'rational'"}},
      {"correction, quark: heavy",
       "correction, quark: heavy, poles: [0, 9]",
       {"action.monomials.6.poles:", "only"}},
      {"correction,", "correction, name: gauge,", {"action.monomials.6.name:", "already called"}},
      {"rho: 0.1", "rho: [0, 0.1]", {"action.monomials.0.rho:", "one shift"}},
      {"rho: [0, 0.01], ", "", {"run.yaml:12:", "'rho' is missing"}},
      {"[7, 9]", "[7, 10]", {"run.yaml:15: action.monomials.5.poles:", "no pole 10"}},
      {"[7, 9]", "[9, 7]", {"action.monomials.5.poles:", "first pole"}},
      {"    - {scheme: 2mn, steps: 12}\n",
       "",
       {"run.yaml:12: action.monomials.2.level:", "level 3 is missing"}},
      {"steps: 12}", "steps: 12}\n    - {steps: 2}", {"run.yaml:23: integrator.levels.4:", "no monomial"}},
      {"steps: 12", "steps: 120000", {"integrator.levels:", "link updates"}},
  });
}

TEST(Refusal, AnIncompleteActionMustBeMeant) {
  const std::vector<Mistake> mistakes{
      {"[0.01, 0.1]",
       "[0.02, 0.1]",
       {"run.yaml:12: action.monomials.2.rho: a gap in the rho chain", "0.01", "0.02"}},
      {"[0, 0.01]", "[0.001, 0.01]", {"run.yaml:12:", "rho = 0.001"}},
      {"[0.01, 0.1]", "[0.1, 0.01]", {"gap"}},
      {"[4, 6]", "[5, 6]", {"run.yaml:14: action.monomials.4.poles: pole 4 of 'heavy' is missing"}},
      {"[7, 9]", "[7, 7]", {"run.yaml:15:", "poles 8 to 9 of 'heavy' are missing"}},
      {"[4, 6]", "[3, 6]", {"run.yaml:14: action.monomials.4.poles: pole 3", "overlap"}},
      {"integrator:",
       "    - {type: det, quark: light, level: 1}\nintegrator:",
       {"run.yaml:17:", "counted 2 times"}},
      {"integrator:",
       "    - {type: correction, quark: heavy}\nintegrator:",
       {"run.yaml:17:", "2 corrections"}},
      {"[4, 6]", "[4, 6], trace_log: true", {"trace_log", "counted 2 times"}},
      {"  monomials:",
       "    charm: {kappa: 0.1}\n  monomials:",
       {"run.yaml:9: action.quarks.charm: no monomial"}},
  };
  expect_refused(mistakes);
  for (const Mistake& m : mistakes) {
    const std::string text = edited(sample("plain.yaml"), m.from, m.to);
    EXPECT_TRUE(mentions(refusal_of(text), {"action.incomplete"}));
    EXPECT_TRUE(parse_input(text, "run.yaml", {"action.incomplete=true"}).incomplete_action);
  }
}

TEST(Refusal, NamesWhatIsNoInput) {
  expect_refused({
      {"48]", "48", {"run.yaml:", "not valid YAML"}},
      {"  size", "\tsize", {"line 2 is indented with a tab"}},
      {"seed: 7", "seed:\u00a07", {"line 24 has a no-break space"}},
      {"run:", "---\nrun:", {"run.yaml:24:", "first YAML document"}},
      {"seed: 7", "seed: *none", {"run.yaml:24:", "anchor"}},
      {"seed: 7", "seed: &a [*a]", {"run.yaml:24:", "its own anchor"}},
      {"seed: 7", "seed: !env SEED", {"run.yaml:24:", "'!env'"}},
  });
  EXPECT_TRUE(mentions(refusal_of("# nothing\n"), {"run.yaml: the input is empty"}));
  EXPECT_TRUE(mentions(refusal_of(sample("plain.input")), {"trefoil import"}));
  EXPECT_TRUE(mentions(refusal([] { load_input("/no/such.yaml"); }), {"/no/such.yaml", "No such file"}));
  EXPECT_TRUE(mentions(refusal([] { load_input(data_path("inputs")); }), {"inputs", "Is a directory"}));
}

TEST(Refusal, HoldsTheLimits) {
  EXPECT_TRUE(mentions(refusal([] { load_input("/dev/zero"); }), {"limit of 256 KiB"}));
  EXPECT_TRUE(mentions(refusal_of("a: " + std::string(50000, '[')), {"nesting", "limit of 16"}));
  EXPECT_TRUE(mentions(refusal_of("a: " + std::string(5000, 'x')), {"limit of 4096 bytes"}));
  std::string doubling = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i) {
    doubling += replaced_everywhere("aN: &aN [M, M, M, M, M, M, M, M, M]\n", "N", std::to_string(i));
    doubling = replaced_everywhere(doubling, "M", "*a" + std::to_string(i - 1));
  }
  EXPECT_TRUE(mentions(refusal_of(doubling), {"limit of 10000 keys and values"}));
}

}  // namespace
}  // namespace trefoil::test
