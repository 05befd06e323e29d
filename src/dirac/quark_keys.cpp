#include "dirac/quark_keys.h"

#include <fmt/core.h>

#include "keys/text.h"

namespace trefoil::config {
namespace {

Binding rational_keys(RationalRange& r) {
  const auto bound = [&r](std::size_t i) { return real(i == 0 ? r.low : r.high, positive); };
  const Binding range = sequence(
      {2, 2}, [](std::size_t) {}, [] { return 2; }, bound, [bound] { return bound(0).shape(); });
  const auto check = [&r](const Node& node) {
    if (!(r.low < r.high)) refuse(node, "the lower bound comes first, and must be below the upper one");
    if (r.low < 1e-16 * r.high) refuse(node, "the lower bound must be at least 1e-16 of the upper one");
  };
  const auto check_floor = [&r](const Node& node) {
    if (r.lowest_allowed() > r.low) refuse(node, "it must not lie above the lower bound of the range");
  };
  return mapping({
      Key("degree", integer(r.degree, 1, max_degree), "The number of poles.").required(),
      Key("range", then(range, check), "Bounds on the spectrum of the squared even-odd operator, unscaled.")
          .required(),
      Key("floor", then(optional(r.floor, [](double& floor) { return real(floor, positive); }), check_floor),
          "Lets the spectrum reach down to here. The correction alone then takes the few modes below the "
          "range, so fewer poles will do. A mode above the range then only warns.")
          .otherwise("the range's lower bound"),
  });
}

Binding quark_keys(Quark& q, const SharedCouplings& shared) {
  const auto is_doublet = [&q] { return q.is_doublet; };
  std::vector<Key> keys = basic_quark_keys(q);
  keys[0]
      .required_if([&shared] { return !shared.kappa; }, "action.kappa; required without that")
      .written_if([&q, &shared] { return shared.kappa != q.kappa; });
  keys[1].otherwise("action.csw, or else 0").written_if([&q, &shared] { return shared.csw != q.csw; });
  keys.back().written_if([&q] { return !q.rational; });
  for (Key& key : doublet_keys(q)) keys.push_back(std::move(key));
  keys.push_back(Key("rational", optional(q.rational, rational_keys),
                     "The Zolotarev approximation. Without mu_sigma it makes the quark a single flavour.")
                     .required_if(is_doublet, "required for a doublet"));
  return then(mapping(keys), [&q](const Node& node) {
    if (q.rational && q.mu != 0) {
      refuse(*node.find("mu"),
             "a quark with a rational approximation has no mu; a doublet has mu_sigma and mu_delta");
    }
  });
}

}  // namespace

std::vector<Key> basic_quark_keys(Quark& q) {
  return {Key("kappa", real(q.kappa, kappa_bounds), "The hopping parameter.").required(),
          Key("csw", real(q.csw), "The clover coefficient."),
          Key("mu", real(q.mu), "The twisted mass a mu, without the factor 2 kappa.")};
}

std::vector<Key> doublet_keys(Quark& q) {
  const auto is_doublet = [&q] { return q.is_doublet; };
  return {Key("mu_sigma", then(real(q.mu_sigma), [&q](const Node&) { q.is_doublet = true; }),
              "The mean twisted mass a mu_sigma. It makes the quark a non-degenerate doublet.")
              .otherwise("none")
              .written_if(is_doublet),
          Key("mu_delta", real(q.mu_delta), "The mass splitting a mu_delta of a doublet.")
              .only_if(is_doublet, "only a doublet has this key; give mu_sigma as well")};
}

Binding quark_reference(Quark& quark, const std::vector<Quark>& quarks) {
  const auto set = [&quark, &quarks](const Node& node) {
    std::vector<std::string> names;
    for (const Quark& candidate : quarks) {
      names.push_back(candidate.name);
      if (candidate.name != node.text) continue;
      quark = candidate;
      return;
    }
    refuse(node,
           fmt::format("action.quarks has no quark {}{}", shown(node.text),
                       names.empty() ? "" : fmt::format("; did you mean '{}'?", nearest(node.text, names))));
  };
  return text("the name of a quark", set, [&quark] { return quark.name; });
}

Binding quark_table(std::vector<Quark>& quarks, const SharedCouplings& shared) {
  const auto keys = [&shared](Quark& quark) { return quark_keys(quark, shared); };
  const auto shape = [keys] {
    return Shape{.type = Shape::Type::table, .parts = {sample_of<Quark>(keys)()}};
  };
  const auto read = [&quarks, &shared, keys, shape](const Node& node) {
    if (node.kind != Node::Kind::mapping && node.kind != Node::Kind::empty) refuse_shape(node, shape());
    for (const Node& child : node.children) {
      if (!is_name(child.key)) refuse(node, fmt::format("{} is not {}", shown(child.key), name_form));
      Quark& quark = quarks.emplace_back();
      quark.name = child.key;
      quark.kappa = shared.kappa.value_or(0);
      quark.csw = shared.csw.value_or(0);
      keys(quark).read(child);
    }
  };
  const auto write = [&quarks, keys] {
    Node node{.kind = Node::Kind::mapping};
    for (Quark& quark : quarks) node.children.emplace_back(keys(quark).write()).key = quark.name;
    return node;
  };
  return {read, write, shape};
}

}  // namespace trefoil::config
