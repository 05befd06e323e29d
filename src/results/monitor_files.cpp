#include "results/monitor_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <regex>

#include "base/errors.h"
#include "measure/registry.h"
#include "results/text_table.h"

namespace trefoil {
namespace {

constexpr const char* old_spectrum_file = "phmc.data";

// From 2017 to 2019 tmLQCD wrote onlinemeas.000120.s001 for today's onlinemeas.s001.000120.
std::string todays_name(const std::string& name) {
  static const std::regex source_last(R"(^(onlinemeas)(\.\d+)(\.[st]\d+)$)");
  return name == old_spectrum_file ? "monomial-00.data" : std::regex_replace(name, source_last, "$1$3$2");
}

// Such as gradflow.000120.gz, or a user's copy.
bool resembles_monitor_file(const std::filesystem::path& path) {
  return path.has_extension() && !path.filename().string().starts_with('.') &&
         (identify_monitor_file(todays_name(path.stem())) || resembles_monitor_file(path.stem()));
}

class MonitorReader {
 public:
  MonitorFiles read(const std::filesystem::path& folder) && {
    std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(folder), {});
    std::ranges::sort(paths);
    for (const std::filesystem::path& path : paths) {
      try {
        read_file(path);
      } catch (const InputError& error) {
        unreadable_.emplace_back(error.what());
      }
    }
    average_over_sources();
    note("Measurement files left out as unreadable", unreadable_);
    note("Lines of measurement files left out", stray_lines_);
    note("Files left out for a name that no monitor gives", misnamed_);
    return std::move(monitors_);
  }

 private:
  void note(std::string_view what, const std::vector<std::string>& causes) {
    if (!causes.empty()) monitors_.notes.push_back(count_and_first(what, causes));
  }

  void read_file(const std::filesystem::path& path) {
    const std::optional<MonitorFile> file = identify_monitor_file(todays_name(path.filename()));
    if (!file && resembles_monitor_file(path)) misnamed_.push_back(path.filename());
    if (!file || file->is_named) return;  // a monitor with a name is read from run.h5
    if (file->key == "correlators") {
      correlators_.emplace(file->trajectory.value_or(0), read_folded_correlators(path));
    } else if (file->key == "flow") {
      monitors_.flows[file->trajectory.value_or(0)] = read_flow(path);
    } else if (file->key == "spectrum") {
      read_spectrum(path);
    } else if (file->key == "reversibility") {
      read_reversibility(path);
    }
  }

  void read_rows(const TextTable& table, const std::function<void(const TextRow&)>& read_row) {
    const std::vector<std::string> complaints = table.read_sound_rows(read_row);
    stray_lines_.insert(stray_lines_.end(), complaints.begin(), complaints.end());
  }

  // PP is even about the source and about T/2, and PA is odd, so it vanishes at both.
  std::vector<double> read_folded_correlators(const std::filesystem::path& path) {
    const TextTable table(path);
    std::array<std::map<std::int64_t, double>, 2> by_distance;
    double last_backward = 0;
    read_rows(table, [&](const TextRow& row) {
      const std::int64_t code = table.integer(row, 0);
      const std::int64_t distance = table.integer(row, 2);
      const double forward = table.finite(row, 3);
      const double backward = table.finite(row, 4);
      if (code != 1 && code != 2) return;
      by_distance.at(code - 1)[distance] = (code == 1 ? forward + backward : forward - backward) / 2;
      if (code == 1 && distance == by_distance[0].rbegin()->first) last_backward = backward;
    });
    const std::size_t length = by_distance[0].size();
    std::vector<double> values;
    for (const auto& correlator : by_distance) {
      if (length < 2 || correlator.size() != length || correlator.begin()->first != 0 ||
          correlator.rbegin()->first + 1 != std::ssize(correlator) || last_backward != 0) {
        throw InputError(fmt::format("{}: the correlators are incomplete", path.string()));
      }
      for (const auto& [distance, value] : correlator) values.push_back(value);
    }
    values.front() *= 2;
    values[length - 1] *= 2;
    values[length] = values.back() = 0;
    return values;
  }

  // The charge came in 2018.
  FlowCurves read_flow(const std::filesystem::path& path) {
    const TextTable table(path);
    constexpr std::size_t charge_column = 8;
    const auto is_wide = [](const TextRow& row) { return row.fields.size() > charge_column; };
    const bool has_charge = 2 * std::ranges::count_if(table.rows(), is_wide) > std::ssize(table.rows());
    std::map<double, std::array<double, 3>> by_time;
    read_rows(table, [&](const TextRow& row) {
      if (row.fields.front() == "traj") return;
      const double time = table.finite(row, 1);
      const std::array values{table.finite(row, 6), table.finite(row, 7),
                              has_charge ? table.finite(row, charge_column) : 0};
      by_time[time] = values;
    });
    if (by_time.empty()) throw InputError(fmt::format("{}: no flow time", path.string()));
    FlowCurves flow;
    for (const auto& [time, values] : by_time) {
      flow.times.push_back(time);
      flow.energy.push_back(values[0]);
      flow.slope.push_back(values[1]);
      if (has_charge) flow.charge.push_back(values[2]);
    }
    return flow;
  }

  // phmc.data, of before October 2012, has the plaquette too, and a range that is not divided by its upper
  // end.
  void read_spectrum(const std::filesystem::path& path) {
    const TextTable table(path);
    const bool is_old = path.filename() == old_spectrum_file;
    std::map<std::int64_t, std::array<double, 4>> by_number;
    read_rows(table, [&](const TextRow& row) {
      const std::int64_t number = table.integer(row, 0);
      std::array<double, 4> values{};
      for (std::size_t k = 0; k < values.size(); ++k) values[k] = table.finite(row, k + (is_old ? 2 : 1));
      if (is_old) values = {values[0], values[1], values[2] / values[3], 1};
      by_number[number] = values;
    });
    if (by_number.empty()) return;
    SpectrumHistory& spectrum = monitors_.spectra.emplace_back();
    spectrum.name = path.stem().string();
    for (const auto& [number, values] : by_number) {
      spectrum.lowest.add(number, values[0]);
      spectrum.highest.add(number, values[1]);
      spectrum.lower_bound.add(number, values[2]);
      spectrum.upper_bound.add(number, values[3]);
    }
  }

  // "00000010 ddh = X ...", or until 2016 "ddh = X ...", and until 2008 "ddh = X, ...".
  void read_reversibility(const std::filesystem::path& path) {
    const TextTable table(path);
    std::map<std::int64_t, double> by_number;
    read_rows(table, [&](TextRow row) {
      if (row.fields.front() != "ddh") {
        const std::int64_t number = table.integer(row, 0);
        const double violation = std::abs(table.real(row, 3));
        by_number[number] = violation;
        return;
      }
      if (row.fields.size() > 2 && row.fields[2].ends_with(',')) row.fields[2].pop_back();
      monitors_.unnumbered_reversibility.push_back(std::abs(table.real(row, 2)));
    });
    for (const auto& [number, violation] : by_number) monitors_.reversibility.add(number, violation);
  }

  void average_over_sources() {
    if (correlators_.empty()) return;
    std::map<std::size_t, int> counts;
    for (const auto& [number, values] : correlators_) ++counts[values.size()];
    const std::size_t usual = std::ranges::max_element(counts, {}, [](const auto& entry) {
                                return std::pair(entry.second, entry.first);
                              })->first;
    std::map<std::int64_t, std::vector<std::vector<double>>> sources;
    std::vector<std::string> others;
    for (const auto& [number, values] : correlators_) {
      if (values.size() == usual) {
        sources[number].push_back(values);
      } else {
        others.push_back(fmt::format("of trajectory {}", number));
      }
    }
    note("Correlators left out for another time extent than most have", others);
    for (const auto& [number, rows] : sources) monitors_.correlators.add(number, column_means(rows));
  }

  MonitorFiles monitors_;
  std::multimap<std::int64_t, std::vector<double>> correlators_;
  std::vector<std::string> unreadable_;
  std::vector<std::string> stray_lines_;
  std::vector<std::string> misnamed_;
};

}  // namespace

MonitorFiles read_monitor_files(const std::filesystem::path& folder) { return MonitorReader().read(folder); }

}  // namespace trefoil
