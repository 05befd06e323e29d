// What `run` and `measure` both set up: the lattice, its links, and the solver and monitors that watch them.
#pragma once

#include <filesystem>
#include <vector>

#include "config/input.h"
#include "io/configuration.h"
#include "lattice/gauge_field.h"
#include "measure/monitors.h"
#include "results/run_file.h"
#include "solvers/quark_solver.h"

namespace trefoil {

// Collective. This rank's block; an InputError if the job's memory cannot hold the lattice.
Partition partition_that_fits(const Input& input);

struct Simulation {
  Simulation(const Input& input, const Partition& partition);

  // Reads a configuration into the links. One that is not ours in 64 bits is projected to SU(3).
  FieldHeader load(const std::filesystem::path& path, bool tile = false);

  IoGroup io;
  Lattice lattice;
  GaugeField links;
  QuarkSolver solver;
  Monitors monitors;
  std::vector<double> host_links;  // this rank's block on its way from or to a file
};

// This job, as it starts.
JobRecord describe_job(const Input& input, const Partition& partition, std::int64_t first_trajectory);

// Adds the profile to the job's record, and logs it.
void close_job(JobRecord& job);

}  // namespace trefoil
