// A monitor is one object: its keys, when it runs, its files, its solves, its work space and the measurement.
// The input, rewinding, `measure`, the memory estimate and the report all ask it. registry.cpp lists the
// kinds.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "hmc/hmc.h"
#include "keys/binding.h"
#include "measure/measurement.h"
#include "random/parameters.h"
#include "solvers/quark_solver.h"

namespace trefoil {

constexpr bool is_due(int every, std::int64_t trajectory) { return every > 0 && trajectory % every == 0; }

// What a monitor looks at in the trajectory that is due.
enum class Subject {
  start_field,  // so its results carry the number of the trajectory before
  trajectory,   // its record, which a stored field does not have
  end_field,    // after the accept step
};

struct MonitorKind {
  const char* key;  // under `monitor`; the names of its series start with it
  const char* help;
  // '#' stands for digits. A name that ends in ".#" is that of one trajectory's file; the others gain rows.
  std::vector<std::string> files{};
  Subject subject = Subject::end_field;
  bool requires_every = true;
};

// The parts of the input that a monitor's keys may refer to. They are read before it.
struct MonitorContext {
  const Extents& lattice;
  const std::vector<Quark>& quarks;
  const HmcSpec& hmc;
  SolverSettings& solver;
};

struct Monitor;
// In the order of the registry, then of the input. They do not change once they are read.
using MonitorList = std::vector<std::shared_ptr<Monitor>>;

// What the monitors of a job watch. Sources follow from `random` and the trajectory's number alone.
struct Watched {
  const GaugeField& links;
  QuarkSolver& solver;
  RandomSettings random;
  std::int64_t first_trajectory;  // of the whole chain
  MonitorList monitors;
};

struct Occasion {
  std::int64_t due_at;             // the trajectory's number, or 0 on a stored field, where all are due
  const TrajectoryRecord* record;  // for Subject::trajectory
  // Rows that a monitor has computed for later ones, with which it shares work.
  mutable std::map<const Monitor*, std::vector<MeasuredRow>> measured_ahead{};
};

struct Monitor {
  virtual ~Monitor() = default;

  virtual MonitorKind kind() const = 0;
  // All but `name` and `every`. `check` then sees them together, and may refuse the node.
  virtual std::vector<config::Key> keys(const MonitorContext& /*context*/) { return {}; }
  virtual void check(const config::Node& /*node*/) const {}
  // The NAME in its series and files.
  virtual std::string label() const { return name; }
  // Two of one kind must differ in this, or they would write to the same series.
  virtual std::string identity() const { return label(); }

  virtual bool is_due(std::int64_t trajectory) const { return trefoil::is_due(every, trajectory); }
  virtual void ask(TrajectoryRequest& /*request*/) const {}

  // Its own fields, with those of its solves. `all` are the monitors that it may share work with.
  virtual WorkSpace work_space(const RankShape& rank, const MonitorList& all) const = 0;

  // Collective. The row "x" becomes the series KEY/x, or KEY/NAME/x, and the file "y" of a monitor with a
  // name becomes KEY-NAME.y. It must leave the links and the chain's random stream alone.
  virtual void measure(Measurement& out, const Watched& watched, const Occasion& occasion) const = 0;

  std::string name;
  int every = 0;
};

// The monitor of class M with this name, or null.
template <class M>
const M* find_monitor(const MonitorList& monitors, const std::string& name = "") {
  for (const auto& monitor : monitors) {
    const auto* found = dynamic_cast<const M*>(monitor.get());
    if (found != nullptr && found->label() == name) return found;
  }
  return nullptr;
}

template <class M>
M& add_monitor(MonitorList& monitors, int every) {
  const auto monitor = std::make_shared<M>();
  monitor->every = every;
  monitors.push_back(monitor);
  return *monitor;
}

// The solver block of a monitor.
config::Key monitor_solver_key(SolverSettings& settings, const MonitorContext& context);

// A sea quark by name, or a valence quark by its parameters.
enum class Doublets { by_name, allowed };
config::Binding valence_quark(Quark& quark, const MonitorContext& context,
                              Doublets doublets = Doublets::by_name);

inline std::string quark_label(const Quark& quark) { return quark.name.empty() ? "valence" : quark.name; }

}  // namespace trefoil
