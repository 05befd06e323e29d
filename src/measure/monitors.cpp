#include "measure/monitors.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.h"
#include "profile/profile.h"

namespace trefoil {
namespace {

void add_results(Measurement& out, const Monitor& monitor, const Watched& watched, const Occasion& occasion) {
  const MonitorKind kind = monitor.kind();
  const std::string name = monitor.label();
  const auto joined = [](const std::string& a, const char* joint, const std::string& b) {
    return b.empty() ? a : a + joint + b;
  };
  Measurement own{out.trajectory, {}, {}};
  try {
    const profile::Scope scope(joined(kind.key, " ", name));
    monitor.measure(own, watched, occasion);
  } catch (const NumericalError& error) {
    throw NumericalError(fmt::format("the {} monitor{}: {}", kind.key, joined("", " ", name), error.what()));
  }
  for (MeasuredRow& row : own.rows) {
    row.name = joined(joined(kind.key, "/", name), "/", row.name);
    out.rows.push_back(std::move(row));
  }
  for (MeasuredText& text : own.texts) {
    if (!name.empty()) text.file = fmt::format("{}-{}.{}", kind.key, name, text.file);
    out.texts.push_back(std::move(text));
  }
}

}  // namespace

Measurement Monitors::run(std::int64_t label, const Occasion& occasion,
                          std::initializer_list<Subject> subjects) const {
  Measurement out{label, {}, {}};
  watched_.solver.begin();  // so all share one multigrid set-up
  for (const auto& monitor : watched_.monitors) {
    if (monitor->is_due(occasion.due_at) && std::ranges::count(subjects, monitor->kind().subject) > 0)
      add_results(out, *monitor, watched_, occasion);
  }
  return out;
}

Measurement Monitors::before_trajectory(std::int64_t number) const {
  return run(number - 1, {number, nullptr}, {Subject::start_field});
}

TrajectoryRequest Monitors::request(std::int64_t number) const {
  TrajectoryRequest request{.number = number};
  for (const auto& monitor : watched_.monitors) {
    if (monitor->is_due(number)) monitor->ask(request);
  }
  return request;
}

Measurement Monitors::after_trajectory(const TrajectoryRecord& record) const {
  return run(record.number, {record.number, &record}, {Subject::trajectory, Subject::end_field});
}

Measurement Monitors::on_stored_field(std::int64_t number) const {
  return run(number, {0, nullptr}, {Subject::start_field, Subject::end_field});
}

bool watches_fields(const MonitorList& monitors) {
  return std::ranges::any_of(monitors,
                             [](const auto& m) { return m->kind().subject != Subject::trajectory; });
}

}  // namespace trefoil
