#include "analysis/ensemble/findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/significance.h"

namespace trefoil::analysis {
namespace {

constexpr std::size_t fewest_samples_for_a_drift = 6;
constexpr double fewest_independent_samples = 25;
constexpr double largest_pcac_over_mu = 0.1;

std::string printed(const Estimate& estimate) { return with_error(estimate.value, estimate.error); }

std::string in_words(const std::string& key) {
  return key == "plaquette" ? "The plaquette" : key == "pcac_mass" ? "The PCAC mass (pcac_mass)" : key;
}

// Whether one chain is in equilibrium, in each of its slow observables.
class ThermalisationTest {
 public:
  ThermalisationTest(const Replica& chain, std::set<std::string>& drifting)
      : chain_(chain), drifting_(drifting) {}

  void test(const std::string& key, const History& history) {
    if (history.empty()) return;
    if (history.size() < fewest_samples_for_a_drift) {
      too_short_.push_back(fmt::format("{} ({} values)", key, history.size()));
      return;
    }
    const Drift drift = test_for_drift(history);
    if (const Status status = status_by_chance(drift.chance); status != Status::ok) {
      drifting_.insert(key);
      findings_.add(status, topic, "{} {}: {} in the first half, {} in the second.", in_words(key),
                    status == Status::warning ? "still drifts" : "may still drift", printed(drift.early),
                    printed(drift.late));
    } else if (drift.independent_values < fewest_independent_to_judge) {
      too_short_.push_back(fmt::format("{} ({} in the first half, {} in the second)", key,
                                       printed(drift.early), printed(drift.late)));
    } else {
      steady_.push_back(key);
    }
  }

  Findings findings() && {
    const std::vector<std::int64_t> trajectories = chain_.trajectories();
    const auto kept =
        static_cast<std::size_t>(trajectories.end() - std::ranges::lower_bound(trajectories, chain_.cut));
    if (const auto last = chain_.details.last_without_accept_step; last && *last >= chain_.cut) {
      findings_.add(Status::warning, topic,
                    "The means include trajectories without an accept step, up to number {}.", *last);
    } else if (kept < fewest_samples_to_judge) {
      findings_.add(Status::warning, topic,
                    "Too few trajectories ({}) to judge the chain, or to trust the errors.", kept);
      return std::move(findings_);
    } else if (!drifting_.contains("plaquette")) {
      judge_cut();
    }
    if (!too_short_.empty()) {
      findings_.add(Status::unclear, topic,
                    "Too few independent values to tell a drift from a fluctuation in {}.",
                    fmt::join(too_short_, "; "));
    }
    if (!steady_.empty()) {
      findings_.add(findings_.empty() ? Status::ok : Status::note, topic, "Steady from trajectory {}: {}.",
                    std::max(chain_.cut, trajectories.front()), fmt::join(steady_, ", "));
    }
    return std::move(findings_);
  }

 private:
  static constexpr auto topic = "Thermalisation";

  // A short transient hardly tilts a long history, but its first value stands out.
  void judge_cut() {
    const History plaquette = chain_.plaquette().from(chain_.cut);
    if (plaquette.empty()) return;
    const Estimate later = estimate_mean(plaquette.from(chain_.suggested_cut));
    const double scatter = later.error * std::sqrt(later.effective_samples);
    const Status start = status_by_chance(
        chance_of_deviation(plaquette.values.front() - later.value, scatter, later.effective_samples));
    const double independent = estimate_mean(plaquette).effective_samples;
    if (plaquette.trajectories.front() < chain_.suggested_cut && start != Status::ok) {
      findings_.add(start, topic, "The cut at {} keeps the start of the chain in the means; try {}.",
                    chain_.cut, chain_.suggested_cut);
    } else if (independent < fewest_independent_samples) {
      findings_.add(Status::warning, topic,
                    "Only about {:.0f} independent plaquettes: the errors may be too small.", independent);
    }
  }

  const Replica& chain_;
  std::set<std::string>& drifting_;
  std::vector<std::string> steady_;
  std::vector<std::string> too_short_;
  Findings findings_;
};

void topology(Findings& findings, const History& charge) {
  constexpr auto topic = "Topology";
  if (charge.empty()) return;
  if (charge.size() < fewest_samples_to_judge) {
    findings.add(Status::unclear, topic, "Too few measurements ({}) to show that the charge moves.",
                 charge.size());
    return;
  }
  std::size_t changes = 0;
  std::size_t last_change = 0;
  for (std::size_t i = 1; i < charge.size(); ++i) {
    if (std::lround(charge.values[i]) == std::lround(charge.values[i - 1])) continue;
    ++changes;
    last_change = i;
  }
  const Estimate mean = estimate_mean(charge);
  const Status symmetry =
      status_by_chance(chance_of_deviation(mean.value, mean.error, mean.effective_samples));
  if (charge.size() - last_change >= std::max(fewest_samples_to_judge, charge.size() / 2)) {
    findings.add(Status::warning, topic, "The charge is frozen at Q = {} since trajectory {}.",
                 std::lround(charge.values.back()), charge.trajectories[last_change]);
  } else if (mean.effective_samples < fewest_independent_samples / 2) {
    const bool is_slow = 4 * mean.effective_samples < static_cast<double>(charge.size());
    findings.add(is_slow ? Status::warning : Status::unclear, topic,
                 "The charge moves slowly: only about {:.0f} independent values.", mean.effective_samples);
  } else if (symmetry != Status::ok) {
    findings.add(symmetry, topic, "<Q> = {} should be 0.", printed(mean));
  } else {
    findings.add(Status::ok, topic, "The charge moves: {} changes of sector in {} measurements.", changes,
                 charge.size());
  }
}

void input_changes(Findings& findings, const std::vector<InputChange>& changes) {
  if (changes.empty()) return;
  const auto& [trajectory, lines] = changes.back();
  findings.add(Status::note, "Input", "The input changed {}at trajectory {} ({}{}). The plots mark where.",
               changes.size() > 1 ? fmt::format("{} times, last ", changes.size()) : "", trajectory,
               lines.substr(0, lines.find('\n')), lines.find('\n') == std::string::npos ? "" : ", and more");
}

// Of the sea quark's own correlators, or else of those with its kappa.
void twist(Findings& findings, const Ensemble& ensemble, const Summary& summary,
           const std::set<std::string>& drifting) {
  constexpr auto topic = "Maximal twist";
  if (summary.pcac_masses.empty()) return;
  const auto rank = [&](const PcacMass& each) {
    if (each.is_reweighted) return 3;
    if (same_operator(each.valence, ensemble.light)) return 0;
    return each.valence.kappa == each.sea_kappa || std::isnan(each.sea_kappa) ? 1 : 2;
  };
  const PcacMass& best = *std::ranges::min_element(summary.pcac_masses, {}, rank);
  const double mu = std::abs(best.valence.mu);
  if (mu == 0) return;
  if (rank(best) > 1) {
    findings.add(Status::note, topic,
                 "No correlators have the kappa of the sea quark, so they do not show its twist.");
    return;
  }
  const Estimate& mass = summary.find(best.key)->estimate;
  const std::string value =
      printed(mass) +
      (mu > 0 ? fmt::format(", or {} of mu", with_error(mass.value / mu, mass.error / mu)) : "");
  const double limit = mu > 0 ? largest_pcac_over_mu * mu : 0;
  const char* direction = mass.value > 0 ? "raise" : "lower";
  const double excess = std::max(std::abs(mass.value) - limit, 0.0);
  const bool can_judge = mass.samples >= fewest_samples_to_judge;
  if (can_judge && status_by_chance(chance_of_deviation(
                       excess, mass.error, static_cast<double>(mass.samples))) == Status::warning) {
    findings.add(mu > 0 ? Status::warning : Status::note, topic,
                 "The PCAC mass is {}. For maximal twist, {} kappa.", value, direction);
  } else if (drifting.contains(best.key)) {
    findings.add(Status::unclear, topic, "The PCAC mass is {}, but it drifts.", value);
  } else if (!(mu > 0)) {
    findings.add(Status::unclear, topic,
                 "The PCAC mass is {}. Give --mu to hold it against the twisted mass.", value);
  } else if (can_judge && mass.effective_samples >= fewest_independent_to_judge &&
             std::abs(mass.value) + 2 * mass.error <= limit) {
    findings.add(Status::ok, topic, "The PCAC mass is {}.", value);
  } else {
    const bool leans = std::abs(mass.value) > 2 * mass.error;
    findings.add(Status::unclear, topic, "The PCAC mass is {}: not yet shown to be below a tenth of mu.{}",
                 value, leans ? fmt::format(" To lessen it, {} kappa.", direction) : "");
  }
}

void replicas(Findings& findings, const Ensemble& ensemble, const Summary& summary) {
  constexpr auto topic = "Replicas";
  std::vector<std::string> agreeing;
  bool all_agree = true;
  bool is_shown = true;
  for (const Result& result : summary.results) {
    const std::optional<ReplicaTest> test = result.is_slow ? test_replicas(result.derived) : std::nullopt;
    if (!test) continue;
    const std::string chi_squared =
        fmt::format("chi^2/dof = {:.3g}/{}", test->chi_squared, test->values.size() - 1);
    if (const Status status = status_by_chance(test->chance); status != Status::ok) {
      std::vector<std::string> values;
      for (const auto& [r, value] : test->values) {
        values.push_back(fmt::format("{} in {}", printed(estimate_mean(result.derived.history(r))),
                                     ensemble.replicas[r].name));
      }
      findings.add(status, topic, "The replicas {} in {}: {}; {}.",
                   status == Status::warning ? "disagree" : "may disagree", result.key,
                   fmt::join(values, ", "), chi_squared);
      all_agree = false;
    } else {
      agreeing.push_back(fmt::format("{} ({})", result.key, chi_squared));
      is_shown = is_shown && result.estimate.effective_samples >= fewest_independent_to_judge;
    }
  }
  if (agreeing.empty()) return;
  findings.add(!all_agree ? Status::note
               : is_shown ? Status::ok
                          : Status::unclear,
               topic, "The replicas agree in {}{}.", fmt::join(agreeing, ", "),
               is_shown ? "" : ", but have too few independent values for that to mean much");
}

void fit_quality(Findings& findings, const Result& result, const FitQuality& fit) {
  constexpr auto topic = "Fit";
  const std::string subject =
      fmt::format("{}, from d = {} to {}", result.key, fit.range.first, fit.range.last);
  if (fit.degrees_of_freedom() == 0 || std::isnan(fit.chi_squared)) {
    findings.add(Status::note, topic, "{}, has no chi^2: {}.", subject,
                 fit.degrees_of_freedom() == 0 ? "two points fix it" : "the correlator has no errors");
    return;
  }
  const std::string chi_squared =
      fmt::format("{}: chi^2/dof = {:.3g}/{}, and the correlations lead one to expect {:.3g}.", subject,
                  fit.chi_squared, fit.degrees_of_freedom(), fit.expected);
  if (result.estimate.samples < fewest_samples_to_judge) {
    findings.add(Status::unclear, topic, "{} The samples are too few to judge it.", chi_squared);
  } else if (const Status status = status_by_chance(fit.chance); status != Status::ok) {
    findings.add(status, topic,
                 "{} More than one state may be left: look at the plateau, and move it with {}.", chi_squared,
                 result.key.find("D_mass") == std::string::npos ? "--plateau" : "--d-plateau");
  } else {
    findings.add(Status::ok, topic, "{}", chi_squared);
  }
}

}  // namespace

Findings examine(const Ensemble& ensemble, const Summary& summary, Naming names) {
  Findings findings;
  std::set<std::string> drifting;
  for (std::size_t r = 0; r < ensemble.replicas.size(); ++r) {
    const Replica& chain = ensemble.replicas[r];
    std::set<std::string> drifting_here;
    ThermalisationTest thermalisation(chain, drifting_here);
    for (const Result& result : summary.results) {
      if (result.is_slow) thermalisation.test(result.key, result.derived.history(r));
    }
    for (const SpectrumHistory& spectrum : chain.monitors.spectra) {
      // A doublet's eigenvalues are in units of its range, so they jump when that changes.
      const std::vector<double> bounds = spectrum.lower_bound.from(chain.cut).values;
      if (std::ranges::adjacent_find(bounds, std::not_equal_to()) != bounds.end()) continue;
      thermalisation.test("the lowest eigenvalue of " + spectrum.name, spectrum.lowest.from(chain.cut));
    }
    Findings own = std::move(thermalisation).findings();
    drifting.merge(drifting_here);
    own.include(examine_algorithm(chain));
    topology(own, summary.flow.charge[r].from(chain.cut));
    input_changes(own, chain.details.changes);
    own.include(chain.findings);
    findings.include(own, names.chain ? chain.name : "");
  }
  Findings common = ensemble.findings;
  twist(common, ensemble, summary, drifting);
  replicas(common, ensemble, summary);
  for (const Result& result : summary.results) {
    if (result.fit) fit_quality(common, result, *result.fit);
  }
  common.include(summary.findings);
  findings.include(common, names.ensemble ? ensemble.name() : "");
  return findings;
}

}  // namespace trefoil::analysis
