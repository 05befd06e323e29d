#include "measure/gauge_monitors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "communication/sums.h"
#include "gauge/action.h"
#include "gauge/flow.h"
#include "measure/monitor_kernels.h"
#include "profile/profile.h"

namespace trefoil {

void measure_flow(Measurement& out, const GaugeField& links, const FlowMonitor& settings) {
  const profile::Scope scope("flow");
  std::array<MeasuredRow, 5> rows{
      {{"flow/time", {}}, {"flow/plaquette", {}}, {"flow/energy", {}}, {"flow/w", {}}, {"flow/charge", {}}}};
  std::string text = "traj t P Eplaq Esym tsqEplaq tsqEsym Wsym Qsym\n";
  WilsonFlow flow(links);
  double time = 0;
  const auto advance = [&] {
    time += settings.step;
    flow.step(settings.step);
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
    const double w = t * t * (2 * now.energy + t * (later.energy - earlier.energy) / (2 * settings.step));
    const std::array columns{
        now.plaquette, plaquette_energy, now.energy, t * t * plaquette_energy, t * t * now.energy, w,
        now.charge};
    text += fmt::format("{:06d} {:f} {:.12f} \n", out.trajectory, t, fmt::join(columns, " "));
    const std::array values{t, now.plaquette, now.energy, w, now.charge};
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].values.push_back(values[i]);
    done = t >= settings.max_time;
    earlier = later;
  }
  out.rows.insert(out.rows.end(), rows.begin(), rows.end());
  out.texts.push_back({fmt::format("gradflow.{:06d}", out.trajectory), text});
}

// Each line's product is handed from rank to rank through the halos, so that its factors are multiplied in
// the same order on any process grid.
void measure_polyakov_loop(Measurement& out, const GaugeField& links, int direction) {
  const profile::Scope scope("Polyakov loop");
  const Lattice& lattice = links.lattice();
  const int ranks_on_line = lattice.partition().grid[direction];
  Buffer products(ranks_on_line > 1 ? LineProducts::Storage::bytes(lattice.geometry().extended_volume()) : 0);
  if (ranks_on_line > 1) products.clear();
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
  out.rows.push_back({fmt::format("polyakov/{}", "xyzt"[direction]), {real / unit, imaginary / unit}});
  out.texts.push_back({fmt::format("polyakovloop_dir{}", tmlqcd_direction),
                       fmt::format("{:4d}\t{:2d}\t{:25.16e}\t{:25.16e}\n", out.trajectory, tmlqcd_direction,
                                   real / unit, imaginary / unit),
                       true});
}

void measure_oriented_plaquettes(Measurement& out, const GaugeField& links) {
  const profile::Scope scope("oriented plaquettes");
  const std::array<double, 6> planes = loop_averages(links).planes;
  out.rows.push_back({"oriented_plaquettes", {planes.begin(), planes.end()}});
  out.texts.push_back({"oriented_plaquettes.data",
                       fmt::format("{:08d} {:14.12f}\n", out.trajectory, fmt::join(planes, " ")), true});
}

}  // namespace trefoil
