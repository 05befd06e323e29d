#include "tune/stretch.h"

#include <cmath>

#include "communication/sums.h"
#include "gauge/action.h"
#include "gauge/update.h"
#include "tune/power_kernel.h"

namespace trefoil::tune {
namespace {

// Short against the fastest oscillation, yet long enough for a third difference to stand above solver noise.
constexpr double history_spacing = 0.025;
constexpr double largest_displacement = 0.02;   // of a link, in a finite difference of the force
constexpr double smallest_visible_mean = 0.02;  // its share of the squared force

double squared_norm(const MomentumField& field) { return 2 * kinetic_energy(field); }

double inner_product(const MomentumField& a, const MomentumField& b) {
  MomentumField both(a.lattice());
  both.copy_from(a);
  kick(both, b, -1);
  return (squared_norm(both) - squared_norm(a) - squared_norm(b)) / 2;
}

MomentumField evaluated(const ForceFunction& force, const Lattice& lattice, ForceUse use = ForceUse::kick) {
  MomentumField result(lattice);
  force(result, use);
  return result;
}

}  // namespace

Stretch::Stretch(Workbench& bench, const GaugeAction& gauge, const ForceFunction& fermion_force)
    : links_(bench.links()),
      gauge_(gauge),
      start_(links_.lattice()),
      first_momenta_(links_.lattice()),
      mean_direction_(links_.lattice()) {
  start_.copy_from(links_);
  bench.noise().gaussian(first_momenta_);
  const MomentumField first = evaluated(fermion_force, links_.lattice());
  const MomentumField second = evaluated(fermion_force, links_.lattice());
  const double mean_squared = inner_product(first, second);
  if (!(mean_squared > smallest_visible_mean * squared_norm(first))) return;
  for (const MomentumField* force : {&first, &second})
    kick(mean_direction_, *force, -0.5 / std::sqrt(mean_squared));
}

ForceProfile Stretch::profile(const ForceFunction& force) {
  ForceProfile profile;
  const MomentumField first = evaluated(force, links_.lattice());
  profile.force_squared = squared_norm(first);
  if (profile.force_squared == 0) return profile;
  profile.mean_part = inner_product(first, mean_direction_);
  {
    MomentumField loose = evaluated(force, links_.lattice(), ForceUse::probe);
    kick(loose, first, 1);
    profile.error = std::sqrt(squared_norm(loose));
  }
  add_curvatures(profile, force, first);
  links_.copy_from(start_);
  follow(profile, force, first);
  links_.copy_from(start_);
  return profile;
}

void Stretch::follow(ForceProfile& profile, const ForceFunction& force, const MomentumField& first) {
  const Lattice& lattice = links_.lattice();
  const Buffer history(sizeof(double) * history_points * lattice.volume());
  MomentumField momenta(lattice);
  momenta.copy_from(first_momenta_);
  const auto note_power = [&](const MomentumField& f, int time) {
    return sum(PowerDifferences{momenta.view(), f.view(), history.data<double>(), time}, lattice.volume());
  };
  Terms<6> differences = note_power(first, 0);
  for (int time = 1; time < history_points; ++time) {
    gauge_kick(momenta, links_, gauge_, history_spacing / 2);
    drift(links_, momenta, history_spacing);
    gauge_kick(momenta, links_, gauge_, history_spacing / 2);
    MomentumField f = evaluated(force, lattice);
    differences = note_power(f, time);
    if (time > 1) continue;
    kick(f, first, 1);
    profile.hessian_squared = squared_norm(f) / std::pow(history_spacing, 2) / squared_norm(first_momenta_);
  }
  // Without the fermion forces the stretch is not quite stationary, so the differences have a mean.
  for (int order = 1; order <= 3; ++order) {
    const double of_mean = std::pow(differences[order - 1], 2) / static_cast<double>(lattice.global_volume());
    profile.power_moments[order - 1] =
        (differences[order + 2] - of_mean) / std::pow(history_spacing, 2 * order);
  }
}

// Two steps of a power iteration from F, which already leans towards the stiff modes.
void Stretch::add_curvatures(ForceProfile& profile, const ForceFunction& force, const MomentumField& first) {
  double size = 0;
  // size * H direction
  const auto times_hessian = [&](const MomentumField& direction) {
    size = largest_displacement / std::sqrt(squared_force(direction).max);
    links_.copy_from(start_);
    drift(links_, direction, size);
    MomentumField result = evaluated(force, links_.lattice(), ForceUse::displaced);
    kick(result, first, 1);
    return result;
  };
  const MomentumField once = times_hessian(first);
  const double once_squared = squared_norm(once);
  profile.curvature = inner_product(first, once) / size;
  profile.curvature_squared = once_squared / (size * size);
  const double twice_squared = squared_norm(times_hessian(once));
  profile.stiffness = std::sqrt(twice_squared / once_squared) / size;
}

}  // namespace trefoil::tune
