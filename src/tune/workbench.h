// A private copy of a run's field, on which trajectories can be tried. Every call is collective.
#pragma once

#include <filesystem>

#include "config/input.h"
#include "hmc/hmc.h"
#include "random/stream.h"
#include "run/simulation.h"
#include "tune/candidates.h"
#include "tune/tune.h"

namespace trefoil::tune {

struct Probe {
  double dh = 0;       // huge if a solve failed
  double chance = 0;   // of acceptance, from the energies along the way
  double seconds = 0;  // without those energies; 0 if a solve failed
  double ddh = 0;      // its size, if checked
};

class Workbench {
 public:
  // Takes the checkpoint in `folder` if there is one, and else the input's start field. It writes nothing.
  // `input` must outlive it.
  Workbench(const Input& input, const std::filesystem::path& folder, Clock clock = work_clock,
            std::int64_t draws = 0);

  double now() const { return clock_(); }
  double seconds_of(const std::function<void()>& job) const;

  bool is_hot_or_cold() const { return is_hot_or_cold_; }

  // Without accept step, until the plaquette stops drifting or the seconds are spent.
  void thermalise(const HmcSpec& spec, double seconds, const std::function<void()>& before_each);

  // One trajectory with accept step and fresh random numbers.
  Probe advance(const HmcSpec& spec, bool check_reversibility = false);

  // Whether the memory would hold the input with this term too, and with multigrid.
  bool fits(const MonomialSpec& term) const;
  bool fits_multigrid() const;

  // From the present field. The rationals are made for a lattice of this volume.
  QuarkFacts quark_facts(const Input& input, std::int64_t volume);

  std::unique_ptr<Term> make(const MonomialSpec& term);
  GaugeField& links() { return simulation_.links; }
  QuarkSolver& solver() { return simulation_.solver; }
  // Moves on to fresh random numbers, and a fresh solver.
  void next_draw();
  std::int64_t draws() const { return number_; }
  RandomStream& noise() { return random_; }
  const HmcSpec& hmc() const { return input_.hmc; }

 private:
  TrajectoryRecord trajectory(const HmcSpec& spec, TrajectoryRequest request);
  SpectralRange spectrum(const Quark& quark);

  Clock clock_;
  const Input& input_;
  double available_bytes_;
  Simulation simulation_;
  RandomStream random_;
  std::int64_t number_ = 0;
  bool is_hot_or_cold_ = false;
};

// A range around the spectrum, with the least degree whose error hardly adds to dH. It allows modes at least
// `down_to` here: within the range, or above a floor if the spectrum is steady.
RationalRange rational_for(const SpectralRange& spectrum, std::int64_t volume, bool is_steady,
                           double down_to);

}  // namespace trefoil::tune
