// The monitors of the links alone.
#pragma once

#include "measure/monitor.h"

namespace trefoil {

struct FlowMonitor : Monitor {
  double step = 0.01;
  double max_time = 9.99;

  MonitorKind kind() const override {
    return {"flow", "The Wilson flow, with energy and topological charge.", {"gradflow.#"}};
  }
  std::vector<config::Key> keys(const MonitorContext& context) override;
  void check(const config::Node& node) const override;
  WorkSpace work_space(const RankShape& rank, const MonitorList& all) const override;
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

struct PolyakovMonitor : Monitor {
  int direction = time_direction;  // 2 (z) or 3 (t), which tmLQCD's files call 3 and 0

  MonitorKind kind() const override {
    return {"polyakov", "The Polyakov loop; a list gives both directions.", {"polyakovloop_dir#"}};
  }
  std::vector<config::Key> keys(const MonitorContext& context) override;
  std::string identity() const override { return name + "/" + "xyzt"[direction]; }
  WorkSpace work_space(const RankShape& rank, const MonitorList& all) const override;
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

struct OrientedPlaquettesMonitor : Monitor {
  MonitorKind kind() const override {
    return {"oriented_plaquettes", "The plaquette in each plane.", {"oriented_plaquettes.data"}};
  }
  WorkSpace work_space(const RankShape& /*rank*/, const MonitorList& /*all*/) const override { return {}; }
  void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const override;
};

}  // namespace trefoil
