// tmLQCD's two monitors with a wall source: the correlators along t, and the pion norm along z.
#pragma once

#include "measure/monitor.h"
#include "random/wall_source.h"

namespace trefoil {

// Sums over the slices across the source's direction, by their distance from it, in tmLQCD's normalisation.
struct Correlators {
  std::vector<double> pp;
  std::vector<double> pa;
  std::vector<double> p4;
};

Correlators contract(const FullSpinor& propagator, const Wall& source);

// The wall that this sample of the correlators has, or would have.
Wall wall_like_correlators(const Watched& watched, std::int64_t number, int sample);

struct WallMonitor : Monitor {
  Quark quark;            // not a doublet
  SolverSettings solver;  // solves stop at the action tolerance

  WorkSpace work_space(const RankShape& rank, const MonitorList& all) const override;

 protected:
  virtual int wall_count(const Extents& /*lattice*/) const { return 1; }
  config::Key quark_key(const MonitorContext& context);
  std::vector<Correlators> from_walls(const Watched& watched, std::span<const Wall> walls) const;
};

struct CorrelatorMonitor : WallMonitor {
  int samples = 1;
  bool all_time_slices = false;

  int wall_count(const Extents& lattice) const override {
    return all_time_slices ? lattice[time_direction] : samples;
  }
  MonitorKind kind() const override {
    return {"correlators",
            "The PP, PA and P4 correlators.",
            {"onlinemeas.#", "onlinemeas.s#.#", "onlinemeas.t#.#"}};
  }
  std::vector<config::Key> keys(const MonitorContext& context) override;
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

struct PionNormMonitor : WallMonitor {
  bool before_correlators = false;  // draws its slice first when both are due

  MonitorKind kind() const override {
    return {"pion_norm",
            "The screening correlator along z, and its mean.",
            {"pionnormcorrelator_finiteT.#", "pion_norm.data"}};
  }
  std::vector<config::Key> keys(const MonitorContext& context) override;
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

}  // namespace trefoil
