#include "measure/registry.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "dirac/quark_keys.h"
#include "solvers/solver_keys.h"

// Declares a monitor's maker, which stands in the monitor's own file, and gives its address.
#define TREFOIL_MONITOR(maker) \
  [] {                         \
    MonitorMaker maker;        \
    return &maker;             \
  }()

namespace trefoil {

using MonitorMaker = std::shared_ptr<Monitor>();

// The monitors that are due together run in this order.
const std::array monitor_makers{
    TREFOIL_MONITOR(new_forces_monitor),               //
    TREFOIL_MONITOR(new_spectrum_monitor),             //
    TREFOIL_MONITOR(new_reversibility_monitor),        //
    TREFOIL_MONITOR(new_correlator_monitor),           //
    TREFOIL_MONITOR(new_reweighting_monitor),          //
    TREFOIL_MONITOR(new_meson_monitor),                //
    TREFOIL_MONITOR(new_low_modes_monitor),            //
    TREFOIL_MONITOR(new_pion_norm_monitor),            //
    TREFOIL_MONITOR(new_flow_monitor),                 //
    TREFOIL_MONITOR(new_polyakov_monitor),             //
    TREFOIL_MONITOR(new_oriented_plaquettes_monitor),  //
};

namespace {

using config::Binding;
using config::Key;
using config::Node;

constexpr int most_of_one_kind = 64;

Binding keys_of_one(Monitor& monitor, const MonitorContext& context) {
  const auto refuse_reserved = [](const Node& node) {
    if (node.text == "value" || node.text == "trajectory")
      refuse(node, "run.h5 has another use for this name");
  };
  std::vector<Key> keys{Key("name", then(config::plain_name(monitor.name), refuse_reserved),
                            "Tells several of one kind apart, in their series and files.")
                            .otherwise("none")
                            .written_if([&monitor] { return !monitor.name.empty(); }),
                        Key("every", config::integer(monitor.every, 0),
                            "Runs in the trajectories whose number this divides; 0 is never.")};
  if (monitor.kind().requires_every) keys.back().required();
  for (Key& key : monitor.keys(context)) keys.push_back(std::move(key));
  return then(mapping(keys), [&monitor](const Node& node) { monitor.check(node); });
}

// One mapping, or a list of them.
Binding keys_of_kind(MonitorMaker* make, MonitorList& monitors, const MonitorContext& context) {
  const auto shape = [=] {
    const config::Shape one = keys_of_one(*make(), context).shape();
    const config::Shape list{config::Shape::Type::list, {0, most_of_one_kind}, {}, {one}};
    return config::Shape{.type = config::Shape::Type::either, .parts = {one, list}};
  };
  const auto read = [=, &monitors](const Node& node) {
    const std::vector<Node> entries = node.kind == Node::Kind::list ? node.children : std::vector{node};
    if (entries.size() > most_of_one_kind) refuse_shape(node, shape());
    std::set<std::string> identities;
    for (const Node& entry : entries) {
      const std::shared_ptr<Monitor> monitor = make();
      keys_of_one(*monitor, context).read(entry);
      if (!monitor->is_due(0)) continue;
      if (!identities.insert(monitor->identity()).second)
        refuse(entry, "an earlier one would write the same series; give each its own 'name'");
      monitors.push_back(monitor);
    }
  };
  const auto write = [=, &monitors] {
    Node list{.kind = Node::Kind::list};
    for (const auto& monitor : monitors) {
      if (std::string_view(monitor->kind().key) == make()->kind().key)
        list.children.push_back(keys_of_one(*monitor, context).write());
    }
    return list.children.size() > 1 ? list : list.children.empty() ? Node{} : list.children[0];
  };
  return {read, write, shape};
}

// The name with '#' for each run of digits.
std::string with_digits_masked(std::string_view name) {
  std::string masked;
  for (const char c : name) {
    const bool is_digit = c >= '0' && c <= '9';
    if (!is_digit || !masked.ends_with('#')) masked += is_digit ? '#' : c == '#' ? '?' : c;
  }
  return masked;
}

}  // namespace

Binding monitor_keys(MonitorList& monitors, const MonitorContext& context) {
  std::vector<Key> keys;
  for (const auto make : monitor_makers) {
    const MonitorKind kind = make()->kind();
    keys.emplace_back(kind.key, keys_of_kind(make, monitors, context), kind.help).otherwise("off");
  }
  return mapping(keys);
}

std::optional<MonitorFile> identify_monitor_file(const std::string& name) {
  for (const auto make : monitor_makers) {
    const MonitorKind kind = make()->kind();
    const bool is_named = name.starts_with(std::string(kind.key) + "-");
    const std::string masked = with_digits_masked(name.substr(is_named ? name.find('.') + 1 : 0));
    if (std::ranges::count(kind.files, masked) == 0) continue;
    MonitorFile file{kind.key, is_named, kind.subject == Subject::start_field, {}};
    if (masked.ends_with(".#"))
      std::from_chars(&name[name.rfind('.') + 1], name.data() + name.size(), file.trajectory.emplace());
    return file;
  }
  return std::nullopt;
}

bool is_series_of_start_field(std::string_view series) {
  return std::ranges::any_of(monitor_makers, [series](const auto make) {
    const MonitorKind kind = make()->kind();
    return kind.subject == Subject::start_field && series.substr(0, series.find('/')) == kind.key;
  });
}

// A monitor computes no force, so that tolerance is never written as its own.
Key monitor_solver_key(SolverSettings& settings, const MonitorContext& context) {
  SolverSettings& defaults = context.solver;
  Key key = config::own_solver_key(settings, defaults);
  key.set_default = [&settings, &defaults] { settings = defaults; };
  key.value.read = [inherit = key.set_default, read = key.value.read](const Node& node) {
    inherit();
    read(node);
  };
  key.value.write = [&settings, &defaults] {
    SolverSettings written = settings;
    written.force_tolerance = defaults.force_tolerance;
    return config::own_solver_key(written, defaults).value.write();
  };
  return key;
}

Binding valence_quark(Quark& quark, const MonitorContext& context, Doublets doublets) {
  std::vector<Key> keys = config::basic_quark_keys(quark);
  if (doublets == Doublets::allowed) {
    keys.back().written_if([&quark] { return !quark.is_doublet; });
    for (Key& key : config::doublet_keys(quark)) keys.push_back(std::move(key));
  }
  const auto check = [&quark](const Node& node) {
    if (quark.is_doublet && quark.mu != 0) refuse(node, "a doublet has mu_sigma and mu_delta, and no mu");
  };
  return either(config::quark_reference(quark, context.quarks), Node::Kind::mapping,
                then(mapping(keys), check), [&quark] { return quark.name.empty(); });
}

}  // namespace trefoil
