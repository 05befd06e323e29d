#include "measure/gauge_monitors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "communication/sums.h"
#include "gauge/action.h"
#include "gauge/flow.h"
#include "measure/monitor_kernels.h"

namespace trefoil {

std::vector<config::Key> FlowMonitor::keys(const MonitorContext& /*context*/) {
  return {{"step", real(step, config::positive), "The step in flow time."},
          {"max_time", real(max_time, config::positive),
           "The flow stops at the first odd step from this time on."}};
}

void FlowMonitor::check(const config::Node& node) const {
  if (max_time > 1e6 * step) refuse(node, "max_time / step is above the limit of a million steps");
}

WorkSpace FlowMonitor::work_space(const RankShape& rank, const MonitorList& /*all*/) const {
  return {2 * rank.link_bytes() + rank.momentum_bytes()};
}

void FlowMonitor::measure(Measurement& out, const Watched& watched, const Occasion& /*occasion*/) const {
  std::array<MeasuredRow, 5> rows{
      {{"time", {}}, {"plaquette", {}}, {"energy", {}}, {"w", {}}, {"charge", {}}}};
  std::string text = "traj t P Eplaq Esym tsqEplaq tsqEsym Wsym Qsym\n";
  WilsonFlow flow(watched.links);
  double time = 0;
  const auto advance = [&] {
    time += step;
    flow.step(step);
    return flow.observables();
  };
  // The odd steps are reported, and the even ones give their derivatives. The time is summed step by step,
  // since its rounding decides where tmLQCD stops.
  FlowObservables earlier = flow.observables();
  for (bool done = false; !done;) {
    const FlowObservables now = advance();
    const double t = time;
    const FlowObservables later = advance();
    const double plaquette_energy = 36 * (1 - now.plaquette);
    const double w = t * t * (2 * now.energy + t * (later.energy - earlier.energy) / (2 * step));
    const std::array columns{
        now.plaquette, plaquette_energy, now.energy, t * t * plaquette_energy, t * t * now.energy, w,
        now.charge};
    text += fmt::format("{:06d} {:f} {:.12f} \n", out.trajectory, t, fmt::join(columns, " "));
    const std::array values{t, now.plaquette, now.energy, w, now.charge};
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].values.push_back(values[i]);
    done = t >= max_time;
    earlier = later;
  }
  out.rows.insert(out.rows.end(), rows.begin(), rows.end());
  out.texts.push_back({fmt::format("gradflow.{:06d}", out.trajectory), text});
}

std::vector<config::Key> PolyakovMonitor::keys(const MonitorContext& /*context*/) {
  return {{"direction", config::choice<int>(direction, {{"t", time_direction}, {"z", 2}}),
           "Along which the loop winds. The files are polyakovloop_dir0 and polyakovloop_dir3."}};
}

WorkSpace PolyakovMonitor::work_space(const RankShape& rank, const MonitorList& /*all*/) const {
  return {rank.partition.grid[direction] > 1 ? LineProducts::Storage::bytes(rank.sites_with_halos()) : 0};
}

// Each line's product is handed from rank to rank through the halos, so that its factors are multiplied in
// the same order on any process grid.
void PolyakovMonitor::measure(Measurement& out, const Watched& watched, const Occasion& /*occasion*/) const {
  const GaugeField& links = watched.links;
  const Lattice& lattice = links.lattice();
  const int ranks_on_line = lattice.partition().grid[direction];
  Buffer products(work_space({lattice.partition(), on_gpu(), lattice.geometry()}, {}).passing);
  products.clear();
  Extents face = lattice.partition().local();
  face[direction] = 1;
  const int lines = static_cast<int>(volume(face));
  const LineProducts kernel{links.read(), {products.data<Chunk<double>>()}, Box({}, face), direction};
  for (int round = 1; round < ranks_on_line; ++round) {
    launch(kernel, lines);
    lattice.exchange_deep_halos(kernel.products.data, LineProducts::Storage::chunks);
  }
  const auto [real, imaginary] = sum(kernel, lines);
  const double unit =
      3 * static_cast<double>(lattice.global_volume()) / lattice.partition().global[direction];

  const int tmlqcd_direction = (direction + 1) % 4;
  out.rows.push_back({{"xyzt"[direction]}, {real / unit, imaginary / unit}});
  out.texts.push_back({fmt::format("polyakovloop_dir{}", tmlqcd_direction),
                       fmt::format("{:4d}\t{:2d}\t{:25.16e}\t{:25.16e}\n", out.trajectory, tmlqcd_direction,
                                   real / unit, imaginary / unit),
                       true});
}

void OrientedPlaquettesMonitor::measure(Measurement& out, const Watched& watched,
                                        const Occasion& /*occasion*/) const {
  const std::array<double, 6> planes = loop_averages(watched.links).planes;
  out.rows.push_back({"", {planes.begin(), planes.end()}});
  out.texts.push_back({"oriented_plaquettes.data",
                       fmt::format("{:08d} {:14.12f}\n", out.trajectory, fmt::join(planes, " ")), true});
}

std::shared_ptr<Monitor> new_flow_monitor() { return std::make_shared<FlowMonitor>(); }
std::shared_ptr<Monitor> new_polyakov_monitor() { return std::make_shared<PolyakovMonitor>(); }
std::shared_ptr<Monitor> new_oriented_plaquettes_monitor() {
  return std::make_shared<OrientedPlaquettesMonitor>();
}

}  // namespace trefoil
