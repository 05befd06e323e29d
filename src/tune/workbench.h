// A private copy of a run's field, on which trajectories can be tried. Every call is collective.
#pragma once

#include <filesystem>
#include <vector>

#include "config/input.h"
#include "random/stream.h"
#include "run/simulation.h"
#include "tune/candidates.h"
#include "tune/tune.h"

namespace trefoil::tune {

struct Probe {
  double dh = 0;  // not a number if a solve failed
  double seconds = 0;
  double ddh = 0;  // its size, if checked
};

class Workbench {
 public:
  // Takes the checkpoint in `folder` if there is one, and else the input's start field. It writes nothing.
  Workbench(const Input& input, const std::filesystem::path& folder, Clock clock = work_clock);

  double now() const { return clock_(); }
  double seconds_of(const std::function<void()>& job) const;

  bool is_hot_or_cold() const { return is_hot_or_cold_; }

  // Without accept step, until the plaquette stops drifting or the seconds are spent.
  void thermalise(const HmcSpec& spec, double seconds);

  // One trajectory with accept step and fresh random numbers.
  Probe advance(const HmcSpec& spec, bool check_reversibility = false);
  // The trajectory that `advance` would run next. The field stays where it is.
  Probe rehearse(const HmcSpec& spec, bool check_reversibility);

  // From the present field and the trajectories so far. The rationals are made for a lattice of this volume.
  QuarkFacts quark_facts(const Input& input, std::int64_t volume);

  std::unique_ptr<Term> make(const MonomialSpec& term);
  GaugeField& links() { return simulation_.links; }
  QuarkSolver& solver() { return simulation_.solver; }
  // Moves on to fresh random numbers; `noise` gives the same ones each time until then.
  void next_draw() { ++number_; }
  RandomStream& noise();

 private:
  TrajectoryRecord trajectory(const HmcSpec& spec, bool thermalising, bool check_reversibility);
  SpectralRange spectrum(const Quark& quark);

  Clock clock_;
  HmcSpec hmc_;
  Simulation simulation_;
  RandomStream random_;
  std::int64_t number_ = 0;
  bool is_hot_or_cold_ = false;
  std::map<std::string, SpectralRange> seen_;  // by the solves of each rational quark
};

// A range around the spectrum, with the least degree whose error hardly adds to dH.
RationalRange rational_for(const SpectralRange& spectrum, std::int64_t volume);

}  // namespace trefoil::tune
