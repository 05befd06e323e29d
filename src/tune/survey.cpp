#include "tune/survey.h"

#include <cmath>
#include <functional>

#include "base/log.h"
#include "communication/sums.h"
#include "gauge/action.h"
#include "gauge/update.h"
#include "hmc/term.h"
#include "tune/power_kernel.h"

namespace trefoil::tune {
namespace {

// Short against the fastest oscillation, yet long enough for a third difference to stand above solver noise.
constexpr double history_spacing = 0.025;
constexpr double largest_displacement = 0.02;   // of a link, in a finite difference of the force
constexpr double smallest_visible_mean = 0.02;  // its share of the squared force
constexpr int samples_that_time_a_correction = 2;

void keep_least(double& least, double value) { least = std::min(least, value); }

double squared_norm(const MomentumField& field) { return 2 * kinetic_energy(field); }

double inner_product(const MomentumField& a, const MomentumField& b, MomentumField& scratch) {
  scratch.copy_from(a);
  kick(scratch, b, -1);
  return (squared_norm(scratch) - squared_norm(a) - squared_norm(b)) / 2;
}

// Adds the force on the present links to a field of zeros.
using ForceFunction = std::function<void(MomentumField&)>;

// A short stretch of molecular dynamics, shared by all candidates. The gauge force alone drives it.
class Stretch {
 public:
  Stretch(Workbench& bench, const GaugeAction& gauge, const MomentumField& mean_direction,
          SharedCosts& shared)
      : links_(bench.links()), mean_direction_(mean_direction) {
    const Lattice& lattice = links_.lattice();
    MomentumField momenta(lattice);
    bench.noise().gaussian(momenta);
    for (int k = 0; k < history_points; ++k) {
      if (k > 0) {
        gauge_kick(momenta, links_, gauge, history_spacing / 2);
        keep_least(shared.drift, bench.seconds_of([&] { drift(links_, momenta, history_spacing); }));
        gauge_kick(momenta, links_, gauge, history_spacing / 2);
      }
      fields_.emplace_back(lattice).copy_from(links_);
      momenta_.emplace_back(lattice).copy_from(momenta);
      forces_.emplace_back(lattice);
    }
    rewind();
  }

  void rewind() { links_.copy_from(fields_.front()); }

  void add_profile(ForceProfile& sums, const ForceFunction& force) {
    PowerDifferences kernel{};
    for (int k = 0; k < history_points; ++k) {
      links_.copy_from(fields_[k]);
      forces_[k].clear();
      force(forces_[k]);
      kernel.momenta[k] = momenta_[k].view();
      kernel.forces[k] = forces_[k].view();
    }
    // Without the fermion forces the stretch is not quite stationary, so the differences have a mean.
    const Terms<6> differences = sum(kernel, links_.lattice().volume());
    for (int order = 1; order <= 3; ++order) {
      const double of_mean =
          std::pow(differences[order - 1], 2) / static_cast<double>(links_.lattice().global_volume());
      sums.power_moments[order - 1] +=
          (differences[order + 2] - of_mean) / std::pow(history_spacing, 2 * order);
    }
    kick(forces_[1], forces_[0], 1);
    sums.hessian_squared +=
        squared_norm(forces_[1]) / std::pow(history_spacing, 2) / squared_norm(momenta_[0]);
    add_curvatures(sums, force);
    rewind();
  }

  // From the force of the last profile, on the first field.
  double squared_distance(const ForceFunction& force) {
    forces_[1].clear();
    force(forces_[1]);
    kick(forces_[1], forces_[0], 1);
    return squared_norm(forces_[1]);
  }

 private:
  // Two steps of a power iteration from F, which already leans towards the stiff modes.
  void add_curvatures(ForceProfile& sums, const ForceFunction& force) {
    const MomentumField& f = forces_[0];
    const double f2 = squared_norm(f);
    if (f2 == 0) return;
    const double once = apply_hessian(forces_[1], f, force);
    const double hf2 = squared_norm(forces_[1]);
    const double twice = apply_hessian(forces_[2], forces_[1], force);
    sums.force_squared += f2;
    sums.curvature_squared += hf2 / (once * once);
    sums.stiffness = std::max(sums.stiffness, std::sqrt(squared_norm(forces_[2]) / hf2) / twice);
    sums.curvature += inner_product(f, forces_[1], forces_[3]) / once;
    sums.mean_part += inner_product(f, mean_direction_, forces_[3]);
  }

  // result = size * H direction, and returns that size.
  double apply_hessian(MomentumField& result, const MomentumField& direction, const ForceFunction& force) {
    const double size = largest_displacement / std::sqrt(squared_force(direction).max);
    rewind();
    drift(links_, direction, size);
    result.clear();
    force(result);
    kick(result, forces_[0], 1);
    return size;
  }

  GaugeField& links_;
  const MomentumField& mean_direction_;
  std::vector<GaugeField> fields_;
  std::vector<MomentumField> momenta_;
  std::vector<MomentumField> forces_;
};

MonomialSpec at_survey_tolerance(MonomialSpec spec) {
  spec.solver.relative = true;
  spec.solver.force_tolerance = spec.solver.action_tolerance = survey_tolerance;
  return spec;
}

// Of the input's monomials, with fresh pseudofermions.
MomentumField fermion_force(const Candidates& candidates, Workbench& bench) {
  bench.next_draw();
  RandomStream& noise = bench.noise();
  MomentumField result(bench.links().lattice());
  for (const Part& part : candidates.input.parts) {
    const MonomialSpec& spec = candidates.monomials[part.candidate];
    if (part.candidate == gauge_candidate || !spec.type->has_force()) continue;
    const std::unique_ptr<Term> term = bench.make(at_survey_tolerance(spec));
    SolverWork uncounted;
    term->heat_bath(noise, uncounted);
    Kick force{result};
    term->add_force(force, 1, uncounted);
    force.finish(bench.solver(), bench.links());
  }
  return result;
}

// A unit vector along the mean fermion force, plus noise that is orthogonal to any other force.
MomentumField mean_force_direction(const Candidates& candidates, Workbench& bench) {
  const MomentumField first = fermion_force(candidates, bench);
  const MomentumField second = fermion_force(candidates, bench);
  MomentumField direction(first.lattice());
  const double mean_squared = inner_product(first, second, direction);
  direction.clear();
  if (mean_squared > smallest_visible_mean * squared_norm(first)) {
    for (const MomentumField* force : {&first, &second})
      kick(direction, *force, -0.5 / std::sqrt(mean_squared));
  }
  return direction;
}

void sample_monomial(Survey::Tally& tally, MonomialSpec spec, Workbench& bench, Stretch& stretch,
                     SharedCosts& shared) {
  const Lattice& lattice = bench.links().lattice();
  const bool has_force = spec.type->has_force();
  if (has_force) {
    tally.action_factor =
        solve_cost_factor(relative_settings(spec.solver, lattice.global_volume()).action_tolerance);
    spec = at_survey_tolerance(spec);
  }
  const std::unique_ptr<Term> term = bench.make(spec);
  SolverWork uncounted;
  keep_least(tally.heat_bath_seconds, bench.seconds_of([&] {
    term->heat_bath(bench.noise(), uncounted);
    if (!has_force) term->action(uncounted);
  }));
  if (!has_force) return;

  int evaluations = 0;
  stretch.add_profile(tally.sums, [&](MomentumField& result) {
    Kick force{result};
    SolverWork work;
    // The monomials of a kick share the clover term, and the pass over its leaves.
    const double before = bench.seconds_of([&] {
      if (spec.quark.kappa != 0) bench.solver().schur(dirac_parameters(spec.quark)).prepare(Precision::full);
    });
    const double own = bench.seconds_of([&] {
      term->add_force(force, 1, work);
      bench.solver().solve(force.batch);
    });
    const double after = bench.seconds_of([&] { force.fermions.finish(bench.links()); });
    const auto iterations = static_cast<double>(std::max<std::int64_t>(work.iterations, 1));
    keep_least(tally.seconds_per_iteration, own / iterations);
    // The first field is that of the heat bath: its clover term exists, and its solve may be easier.
    if (++evaluations == history_points) {
      tally.iterations += iterations;
      keep_least(shared.fermion_kick, before + after);
    }
  });

  tally.error_squared += stretch.squared_distance([&](MomentumField& result) {
    Kick loose{result, ForceUse::probe};
    term->add_force(loose, 1, uncounted);
    loose.finish(bench.solver(), bench.links());
  });
}

}  // namespace

// Iterations grow with the digits, on top of a fixed part.
double solve_cost_factor(double tolerance) {
  return 0.2 + 0.8 * std::log(tolerance) / std::log(survey_tolerance);
}

SolverSettings relative_settings(SolverSettings settings, std::int64_t volume) {
  if (settings.relative) return settings;
  const double source_norm = usual_source_norm(volume);
  settings.force_tolerance /= source_norm;
  settings.action_tolerance /= source_norm;
  settings.relative = true;
  return settings;
}

Survey::Survey(const Candidates& candidates, const GaugeAction& gauge)
    : candidates_(candidates), gauge_(gauge), tallies_(candidates.monomials.size()) {}

void Survey::sample(Workbench& bench) {
  bench.solver().begin(samples_);
  const MomentumField mean_direction = mean_force_direction(candidates_, bench);
  bench.next_draw();
  Stretch stretch(bench, gauge_, mean_direction, shared_);
  Tally& gauge = tallies_[gauge_candidate];
  stretch.add_profile(gauge.sums, [&](MomentumField& result) {
    keep_least(gauge.seconds_per_iteration,
               bench.seconds_of([&] { gauge_kick(result, bench.links(), gauge_, -1); }));
  });
  for (std::size_t i = gauge_candidate + 1; i < tallies_.size(); ++i) {
    const MonomialSpec& spec = candidates_.monomials[i];
    if (!spec.type->has_force() && samples_ >= samples_that_time_a_correction) continue;
    sample_monomial(tallies_[i], spec, bench, stretch, shared_);
  }
  bench.next_draw();
  ++samples_;
}

std::vector<double> Survey::force_errors() const {
  std::vector<double> errors;
  errors.reserve(tallies_.size());
  for (const Tally& tally : tallies_)
    errors.push_back(std::sqrt(tally.error_squared / samples_) / (probe_slack * survey_tolerance));
  return errors;
}

Model Survey::model(double length) const {
  const std::vector<double> errors = force_errors();
  std::vector<ForceProfile> profiles;
  for (const Tally& tally : tallies_) {
    ForceProfile p = tally.sums;
    for (double& moment : p.power_moments) moment /= samples_;
    for (double* mean :
         {&p.force_squared, &p.curvature, &p.curvature_squared, &p.hessian_squared, &p.mean_part})
      *mean /= samples_;
    const bool is_gauge = profiles.size() == gauge_candidate;
    if (is_gauge) {
      p.force_rest = tally.seconds_per_iteration;
    } else {
      p.force_solve = tally.iterations > 0 ? tally.seconds_per_iteration * tally.iterations / samples_ : 0;
      p.action = tally.action_factor * (tally.heat_bath_seconds + p.force_solve);
    }
    if (p.force_squared > 0) {
      const auto [m2, m4, m6] = p.power_moments;
      log::debug(
          "{}: F^2 {:.3g}, m2 {:.3g}, frequencies {:.3g} and {:.3g}, curvature {:.3g} of {:.3g}, Hessian "
          "{:.3g}, stiffness {:.3g}, mean share {:.2f}, error {:.3g}, force {:.3g} s, action {:.3g} s",
          describe(candidates_.monomials[profiles.size()]), p.force_squared, m2, std::sqrt(m4 / m2),
          std::sqrt(m6 / m4), p.curvature / p.force_squared, std::sqrt(p.curvature_squared / p.force_squared),
          std::sqrt(p.hessian_squared), p.stiffness, p.mean_part / std::sqrt(p.force_squared),
          errors[profiles.size()], p.force_solve + p.force_rest, p.action);
    }
    profiles.push_back(p);
  }
  return {profiles, {shared_.drift, std::isfinite(shared_.fermion_kick) ? shared_.fermion_kick : 0}, length};
}

}  // namespace trefoil::tune
