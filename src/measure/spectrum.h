// The extreme eigenvalues of the rational operators.
#pragma once

#include "measure/monitor.h"

namespace trefoil {

struct SpectrumSeries {
  int every = 0;
  Quark quark;   // has a rational range
  int file = 0;  // NN of monomial-NN.data
};

// Its own `every` is only the default for the series.
struct SpectrumMonitor : Monitor {
  std::vector<SpectrumSeries> series;

  MonitorKind kind() const override {
    return {"spectrum",
            "The extreme eigenvalues of the rational operators, by Lanczos.",
            {"monomial-#.data"},
            Subject::start_field};
  }
  std::vector<config::Key> keys(const MonitorContext& context) override;
  bool is_due(std::int64_t trajectory) const override;
  WorkSpace work_space(const RankShape& rank, const MonitorList& all) const override;
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

}  // namespace trefoil
