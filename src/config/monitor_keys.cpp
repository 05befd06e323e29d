// The section `monitor`.
#include <fmt/core.h>

#include <algorithm>

#include "config/action.h"
#include "config/keys.h"

namespace trefoil::config {
namespace {

Key every_key(int& every) {
  return Key("every", integer(every, 0), "Runs in the trajectories whose number this divides; 0 is never.")
      .required();
}

// One series for each rational operator, numbered as if the gauge action stood first among the monomials.
std::vector<SpectrumSeries> usual_series(const Input& input) {
  std::vector<SpectrumSeries> series;
  const int every = input.monitors.spectrum.every;
  for (std::size_t i = 0; every > 0 && i < input.hmc.monomials.size(); ++i) {
    const Quark& quark = input.hmc.monomials[i].quark;
    const auto is_same = [&quark](const SpectrumSeries& s) { return s.quark.name == quark.name; };
    if (quark.rational && std::none_of(series.begin(), series.end(), is_same)) {
      series.push_back({every, quark, static_cast<int>(i) + 1});
    }
  }
  return series;
}

Binding series_keys(SpectrumSeries& s, const Input& input) {
  const int& every = input.monitors.spectrum.every;
  const auto require_rational = [&s](const Node& node) {
    if (!s.quark.rational) refuse(node, fmt::format("'{}' has no rational approximation", s.quark.name));
  };
  return mapping({
      Key("quark", then(quark_reference(s.quark, input.quarks), require_rational),
          "A quark with a rational approximation.")
          .required(),
      Key("file_number", integer(s.file, 0, 99), "NN in the name of the file, monomial-NN.data.").required(),
      Key("every", integer(s.every, 0), "How often this series is measured.")
          .otherwise("as above", [&s, &every] { s.every = every; })
          .written_if([&s, &every] { return s.every != every; }),
  });
}

Binding spectrum_keys(Input& input) {
  std::vector<SpectrumSeries>& series = input.monitors.spectrum.series;
  const auto require_own_files = [&series](const Node& node) {
    for (std::size_t i = 0; i < series.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (series[i].file == series[j].file)
          refuse(node.children[i], "an earlier series has the same file_number");
      }
    }
  };
  const auto is_unusual = [&input, &series] {
    const std::vector<SpectrumSeries> usual = usual_series(input);
    return !std::equal(series.begin(), series.end(), usual.begin(), usual.end(),
                       [](const auto& a, const auto& b) {
                         return a.every == b.every && a.file == b.file && a.quark.name == b.quark.name;
                       });
  };
  const Binding all =
      list(series, {0, max_monomials}, [&input](SpectrumSeries& s) { return series_keys(s, input); });
  return mapping({
      every_key(input.monitors.spectrum.every),
      Key("series", then(all, require_own_files), "The operators, and their files.")
          .otherwise("each rational quark; NN is the position of its first monomial, from 1",
                     [&input, &series] { series = usual_series(input); })
          .written_if(is_unusual),
  });
}

// A sea quark by name, or a valence quark by its parameters.
Key valence_key(Quark& quark, const int& every, const Input& input) {
  const auto require_light = [&quark](const Node& node) {
    if (quark.is_doublet)
      refuse(node,
             fmt::format("'{}' is a non-degenerate doublet, which this monitor cannot use", quark.name));
  };
  const auto first_light = [&input] {
    return std::find_if(input.quarks.begin(), input.quarks.end(), [](const Quark& q) { return !q.rational; });
  };
  const Binding forms = either(quark_reference(quark, input.quarks), Node::Kind::mapping,
                               mapping(basic_quark_keys(quark)), [&quark] { return quark.name.empty(); });
  constexpr const char* words = "the first quark without a rational approximation";
  return Key("quark", then(forms, require_light),
             "A sea quark by name, or the parameters of a valence quark.")
      .required_if([&every, &input, first_light] { return every > 0 && first_light() == input.quarks.end(); },
                   words)
      .otherwise(words,
                 [&quark, &every, first_light] {
                   if (every > 0) quark = *first_light();
                 })
      .written_if([&quark] { return quark.kappa != 0; });
}

Binding correlator_keys(CorrelatorMonitor& c, Input& input) {
  const auto is_on = [&c] { return c.every > 0; };
  return mapping({
      every_key(c.every),
      valence_key(c.quark, c.every, input),
      Key("samples", integer(c.samples, 1, 1000), "Noise sources, each on a random time slice.")
          .written_if(is_on),
      Key("all_time_slices", flag(c.all_time_slices),
          "One source on every time slice, in place of the samples.")
          .written_if(is_on),
      own_solver_key(c.solver, input.solver),
  });
}

Binding pion_norm_keys(PionNormMonitor& p, Input& input) {
  return mapping({
      every_key(p.every),
      valence_key(p.quark, p.every, input),
      Key("before_correlators", flag(p.before_correlators),
          "Draws its slice before the correlators draw theirs.")
          .written_if([&p] { return p.before_correlators; }),
      own_solver_key(p.solver, input.solver),
  });
}

Binding flow_keys(FlowMonitor& flow) {
  const Binding keys = mapping({
      every_key(flow.every),
      Key("step", real(flow.step, positive), "The step in flow time."),
      Key("max_time", real(flow.max_time, positive),
          "The flow stops at the first odd step from this time on."),
  });
  return then(keys, [&flow](const Node& node) {
    if (flow.max_time > 1e6 * flow.step)
      refuse(node, "max_time / step is above the limit of a million steps");
  });
}

Binding loop_keys(PolyakovMonitor& loop) {
  return mapping({every_key(loop.every),
                  Key("direction", choice<int>(loop.direction, {{"t", time_direction}, {"z", 2}}),
                      "Along which the loop winds. The files are polyakovloop_dir0 and polyakovloop_dir3.")});
}

Binding polyakov_keys(std::vector<PolyakovMonitor>& loops) {
  const Binding one{[&loops](const Node& node) { loop_keys(loops.emplace_back()).read(node); },
                    [&loops] {
                      PolyakovMonitor loop = loops.empty() ? PolyakovMonitor{} : loops[0];
                      return loop_keys(loop).write();
                    },
                    sample_of<PolyakovMonitor>(loop_keys)};
  const Binding forms =
      either(one, Node::Kind::list, list(loops, {0, 2}, loop_keys), [&loops] { return loops.size() > 1; });
  return then(forms, [&loops](const Node& node) {
    std::erase_if(loops, [](const PolyakovMonitor& loop) { return loop.every == 0; });
    if (loops.size() == 2 && loops[0].direction == loops[1].direction)
      refuse(node, "both loops have one direction");
  });
}

}  // namespace

Binding monitor_keys(Input& input) {
  MonitorSettings& m = input.monitors;
  return mapping({
      Key("forces", mapping({every_key(m.forces_every)}), "The mean and the largest force of each monomial."),
      Key("spectrum", spectrum_keys(input), "The extreme eigenvalues of the rational operators, by Lanczos."),
      Key("reversibility", mapping({every_key(m.reversibility_every)}),
          "Integrates the trajectory back again."),
      Key("correlators", correlator_keys(m.correlators, input), "The PP, PA and P4 correlators."),
      Key("pion_norm", pion_norm_keys(m.pion_norm, input), "The screening correlator along z, and its mean."),
      Key("flow", flow_keys(m.flow), "The Wilson flow, with energy and topological charge."),
      Key("polyakov", polyakov_keys(m.polyakov), "The Polyakov loop; a list gives both directions.")
          .otherwise("off"),
      Key("oriented_plaquettes", mapping({every_key(m.oriented_plaquettes_every)}),
          "The plaquette in each plane."),
  });
}

}  // namespace trefoil::config
