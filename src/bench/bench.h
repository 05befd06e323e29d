// Kernels and solver iterations against the memory roofline.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "dirac/parameters.h"
#include "lattice/lattice.h"

namespace trefoil::analysis {

// For one call on one rank. Bytes are those that the kernels declare, with each neighbour read once.
struct Timing {
  std::string name;
  double seconds;
  double bytes;
  double flops;
};

struct Benchmark {
  double copy_bandwidth;  // bytes read and written, per second
  std::vector<Timing> kernels;
  std::vector<Timing> operations;  // of several kernels, with halos, sums and reliable updates
};

// Collective. Unless `only` is empty, it times the operations whose names contain one of its entries.
Benchmark run_benchmark(const Lattice& lattice, const std::vector<std::string>& only);

// Collective. The same for multigrid: its set-up, and solves of Q to 1e-9 for Gaussian sources. Random links
// would have no low modes, so it takes a configuration, which is tiled to fill the lattice.
Benchmark run_multigrid_benchmark(const Lattice& lattice, const std::filesystem::path& field,
                                  const Quark& quark, const std::vector<std::string>& only);

std::string format_benchmark(const Benchmark& benchmark);

}  // namespace trefoil::analysis
