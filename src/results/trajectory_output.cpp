#include "results/trajectory_output.h"

#include <fmt/core.h>

#include <cmath>

#include "hmc/hmc.h"

namespace trefoil {
namespace {

constexpr const char* heading_start = "# trajectory plaquette dH exp_minus_dH";

bool has_rectangles(const HmcSpec& spec) { return spec.gauge.c1 != 0; }

void add_monomial_series(RunFileUpdate& update, std::int64_t trajectory, const MonomialRecord& monomial) {
  const auto add = [&](const std::string& name, double value) {
    update.add("monomials/" + monomial.name + "/" + name, trajectory, value);
  };
  const auto add_work = [&](const std::string& phase, const SolverWork& work) {
    add(phase + "_iterations", static_cast<double>(work.iterations));
    add(phase + "_solves", static_cast<double>(work.solves));
    add(phase + "_residual", work.worst_residual);
    add(phase + "_seconds", work.seconds);
  };
  add("action_change", monomial.action_change);
  add_work("action", monomial.action);
  add_work("force", monomial.force);
  if (monomial.force_size) {
    add("force_mean", monomial.force_size->mean);
    add("force_max", monomial.force_size->max);
  }
  if (monomial.spectrum) {
    add("ritz_low", monomial.spectrum->low);
    add("ritz_high", monomial.spectrum->high);
  }
}

}  // namespace

std::string output_data_heading(const HmcSpec& spec) {
  std::string line = heading_start;
  for (const int i : heat_bath_order(spec))
    line += fmt::format(" {0}_action {0}_force", spec.monomials[i].name);
  return line + (has_rectangles(spec) ? " accepted seconds rectangle\n" : " accepted seconds\n");
}

std::string output_data_row(const HmcSpec& spec, const TrajectoryRecord& record) {
  std::string line = fmt::format("{:08} {:14.12f} {:14.12f} {:e}", record.number, record.plaquette, record.dh,
                                 std::exp(-record.dh));
  for (const int i : heat_bath_order(spec)) {
    line +=
        fmt::format(" {} {}", record.monomials[i].action.iterations, record.monomials[i].force.iterations);
  }
  line += fmt::format(" {:d} {:e}", record.accepted, record.seconds);
  return line + (has_rectangles(spec) ? fmt::format(" {:e}\n", record.rectangle) : "\n");
}

std::string last_output_data_heading(const std::string& text) {
  const std::size_t start = text.rfind(heading_start);
  return start == std::string::npos ? "" : text.substr(start, text.find('\n', start) + 1 - start);
}

std::string log_line(const TrajectoryRecord& record) {
  std::int64_t iterations = 0;
  for (const MonomialRecord& m : record.monomials) iterations += m.action.iterations + m.force.iterations;
  const char* decided = record.accepted ? "accepted" : "rejected";
  return fmt::format("trajectory {}: plaquette {:.8f}, dH {:+.4g}, {}, {} iterations, {:.2f} s",
                     record.number, record.plaquette, record.dh,
                     record.thermalising ? "thermalising" : decided, iterations, record.seconds);
}

void add_series(RunFileUpdate& update, const HmcSpec& spec, const TrajectoryRecord& record) {
  const auto add = [&](const std::string& name, double value) { update.add(name, record.number, value); };
  add("plaquette", record.plaquette);
  if (has_rectangles(spec)) add("rectangle", record.rectangle);
  add("dH", record.dh);
  add("exp_minus_dH", std::exp(-record.dh));
  add("accepted", record.accepted ? 1 : 0);
  add("thermalising", record.thermalising ? 1 : 0);
  add("seconds", record.seconds);
  add("kinetic_change", record.kinetic_change);
  add_monomial_series(update, record.number, record.gauge);
  for (const MonomialRecord& monomial : record.monomials)
    add_monomial_series(update, record.number, monomial);
  if (record.reversibility) {
    add("reversibility/ddh", record.reversibility->ddh);
    add("reversibility/ddh_over_dh", record.reversibility->ddh_over_dh);
    add("reversibility/ddh_over_h", record.reversibility->ddh_over_h);
    add("reversibility/ddu", record.reversibility->ddu);
  }
}

void add_series(RunFileUpdate& update, const Measurement& measurement) {
  for (const MeasuredRow& row : measurement.rows) update.add(row.name, measurement.trajectory, row.values);
  for (const MeasuredText& text : measurement.texts)
    update.add_text(text.file, measurement.trajectory, text.text);
}

}  // namespace trefoil
