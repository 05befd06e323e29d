// Meson correlators of two quarks, with S = D^-1 in each one's kappa normalisation, summed over time slices.
//
// Two single flavours are an Osterwalder-Seiler pair with opposite twists (Frezzotti and Rossi,
// hep-lat/0407002):
//   pp = 2 Re tr[S_2 S_1^+]
// A flavour and a non-degenerate doublet give the unitary matrix (Baron et al., arXiv:1005.2042). Its
// operators are P0, P1, S0 and S1, for G_P = 1 or G_S = -i gamma_5 and the doublet's flavour f = 0 or 1:
//   C_ab = 2 Re tr[G_a S_h(f_a, f_b) G_b S_light^+]
// The trace runs over the 12 sources at a point, or is estimated from noise on a wall.
#pragma once

#include <optional>

#include "measure/monitor.h"
#include "measure/smearing.h"

namespace trefoil {

// With neither, each sample is a wall on a random time slice.
struct MesonSource {
  std::optional<Extents> point;
  std::optional<int> wall;

  bool operator==(const MesonSource&) const = default;
};

struct MesonMonitor : Monitor {
  std::array<Quark, 2> quarks;  // at most one is a doublet
  MesonSource source;
  int samples = 1;
  std::optional<Smearing> smearing;
  SolverSettings solver;

  MesonMonitor() { every = 1; }

  bool is_unitary() const { return quarks[0].is_doublet || quarks[1].is_doublet; }
  int source_count() const { return source.point ? 12 : samples; }

  MonitorKind kind() const override {
    return {"mesons",
            "The pseudoscalar correlator of two quarks, or the matrix of a light quark and a doublet.",
            {},
            Subject::end_field,
            false};
  }
  std::vector<config::Key> keys(const MonitorContext& context) override;
  std::string label() const override {
    return name.empty() ? quark_label(quarks[0]) + "_" + quark_label(quarks[1]) : name;
  }
  WorkSpace work_space(const RankShape& rank, const MonitorList& all) const override;
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

}  // namespace trefoil
