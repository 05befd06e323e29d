#include <fmt/core.h>

#include "measure/mesons.h"

namespace trefoil {
namespace {

config::Binding source_keys(MesonSource& source, const Extents& lattice) {
  using config::Key;
  using config::Node;
  const auto coordinate = [](int& x) {
    config::Binding binding = config::integer(x, 0);
    binding.read = [read = binding.read](const Node& node) {
      if (node.text.starts_with('-'))
        refuse(node, "the source is outside the lattice, whose coordinates count from 0");
      read(node);
    };
    return binding;
  };
  const auto require_inside = [&lattice](const Node& node, int x, int mu) {
    if (x < lattice[mu]) return;
    refuse(node, fmt::format("the source at {} = {} is outside the lattice, which has {} = 0 to {}",
                             "xyzt"[mu], x, "xyzt"[mu], lattice[mu] - 1));
  };
  const auto check = [&source, require_inside](const Node& node) {
    if (source.point.has_value() == source.wall.has_value()) refuse(node, "give either 'point' or 'wall'");
    if (source.wall) require_inside(node, *source.wall, time_direction);
    for (int mu = 0; source.point && mu < 4; ++mu) require_inside(node, (*source.point)[mu], mu);
  };
  const config::Binding fixed = config::mapping({
      Key("point",
          config::optional(source.point, [=](Extents& site) { return config::tuple(site, coordinate); }),
          "The x, y, z and t of 12 unit sources.")
          .otherwise("give this or wall"),
      Key("wall", config::optional(source.wall, coordinate), "The time slice of all walls.")
          .otherwise("give this or point"),
  });
  const config::Binding random_walls = config::word(
      {"wall"}, [](std::size_t) {}, [] { return 0; });
  return either(random_walls, Node::Kind::mapping, then(fixed, check),
                [&source] { return source.point || source.wall; });
}

config::Binding smearing_keys(Smearing& s) {
  constexpr int most_steps = 10'000;
  return config::mapping({
      {"ape",
       config::mapping(
           {{"alpha", config::real(s.alpha, {.low = 0}), "The weight of each spatial staple."},
            {"steps", config::integer(s.ape_steps, 0, most_steps), "0 leaves the links as they are."}}),
       "The links of the smearing."},
      {"gaussian",
       config::mapping({{"g", config::real(s.g, {.low = 0}), "The weight of each spatial neighbour."},
                        {"steps", config::integer(s.gaussian_steps, 0, most_steps),
                         "The mean squared radius is 6 g steps / (1 + 6 g) on a cold field."}}),
       "The smearing of source and solution."},
  });
}

}  // namespace

std::vector<config::Key> MesonMonitor::keys(const MonitorContext& context) {
  using config::Key;
  const config::Binding pair = config::tuple(
      quarks, [context](Quark& quark) { return valence_quark(quark, context, Doublets::allowed); });
  const auto refuse_two_doublets = [this](const config::Node& node) {
    if (quarks[0].is_doublet && quarks[1].is_doublet)
      refuse(node, "only one of the two may be a non-degenerate doublet");
  };
  return {
      Key("quarks", then(pair, refuse_two_doublets),
          "Two quarks: sea quarks by name, or valence quarks by their parameters.")
          .required(),
      {"source", source_keys(source, context.lattice),
       "`wall` is noise on random time slices, as for the correlators."},
      Key("samples", config::integer(samples, 1, 100'000), "The number of walls.")
          .only_if([this] { return !source.point; }, "a point source has no samples"),
      Key("smearing", config::optional(smearing, smearing_keys), "Gaussian smearing in space, on APE links.")
          .otherwise("none"),
      monitor_solver_key(solver, context)};
}

}  // namespace trefoil
