// The random numbers of a chain. They are made on the device, and do not depend on our process grid.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "random/parameters.h"
#include "random/ranlux.h"

namespace trefoil {

class GaugeField;
class Lattice;
class MomentumField;
class Spinor;
class Uniforms;
enum class Purpose : std::uint32_t;

// With Philox a number follows from the seed, the trajectory, the count of draws in it and the global site.
// With RANLUX the draws are consecutive parts of tmLQCD's streams, one for each block of `ranlux_grid`.
class RandomStream {
 public:
  // `first_trajectory` is that of the whole chain; tmLQCD mixes it into the seed.
  RandomStream(const RandomSettings& settings, std::int64_t first_trajectory);

  void begin_trajectory(std::int64_t number);

  // Density exp(-|eta|^2), for one flavour or a doublet on the odd sites, in double precision.
  void gaussian(Spinor& eta);

  // Density exp(-p^2 / 2).
  void gaussian(MomentumField& momenta);

  // In [0, 1), and the same on all ranks.
  double uniform();

  // Philox draws from the Haar measure; RANLUX makes tmLQCD's hot start, which is not uniform.
  void hot_start(GaugeField& links);

  // One line of text, valid between trajectories. A state saved under other settings is an InputError.
  std::string save() const;
  void restore(const std::string& state);

 private:
  Uniforms draw(const Lattice& lattice, Purpose purpose, int per_site);

  RandomSettings settings_;
  std::uint32_t serial_seed_;
  std::vector<Ranlux> streams_;  // all at the same position
  std::int64_t trajectory_;
  int draws_ = 0;  // in this trajectory
};

}  // namespace trefoil
