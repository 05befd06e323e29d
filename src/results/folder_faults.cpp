#include "results/folder_faults.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/errors.h"
#include "config/input.h"
#include "io/ildg.h"
#include "keys/text.h"
#include "measure/registry.h"
#include "results/output_folder.h"
#include "results/text_lines.h"

namespace trefoil {
namespace {

using NumberSet = std::set<std::int64_t>;

constexpr std::size_t most_shown = 5;
constexpr double printed_precision = 2e-12;  // of the plaquette and dH

std::string first_few(std::vector<std::string> items) {
  const std::size_t count = items.size();
  items.resize(std::min(count, most_shown));
  if (count > most_shown) items.push_back(fmt::format("and {} more", count - most_shown));
  return fmt::format("{}", fmt::join(items, ", "));
}

// "3, 30 to 99"
std::string as_ranges(const NumberSet& numbers) {
  std::vector<std::string> ranges;
  for (const std::int64_t first : numbers) {
    if (numbers.contains(first - 1)) continue;
    std::int64_t last = first;
    while (numbers.contains(last + 1)) ++last;
    ranges.push_back(first == last ? std::to_string(first) : fmt::format("{} to {}", first, last));
  }
  return first_few(ranges);
}

// The checksums of every stretch of so many lines.
std::set<double> checksums_of_stretches(const std::vector<TextLine>& lines, std::size_t length) {
  std::set<double> checksums;
  for (std::size_t first = 0; first + length <= lines.size(); ++first) {
    std::string stretch;
    for (std::size_t i = first; i < first + length; ++i) stretch += lines[i].text;
    checksums.insert(text_checksum(stretch).crc32);
  }
  return checksums;
}

// By the name under which run.h5 has their checksums.
std::map<std::string, NumberSet> faulty_texts(const std::filesystem::path& folder, const RunFile& run) {
  std::map<std::pair<std::string, std::int64_t>, std::filesystem::path> own_files;
  for (const std::filesystem::path& path : files_in(folder)) {
    const std::optional<MonitorFile> file = identify_monitor_file(path.filename());
    if (file && file->trajectory) own_files[{text_family(path.filename()), *file->trajectory}] = path;
  }
  std::map<std::string, NumberSet> faults;
  for (const auto& [family, written] : run.texts) {
    const std::string rows = file_exists(folder / family) ? read_file(folder / family) : "";
    const std::vector<TextLine> lines = text_lines(rows);
    std::map<std::size_t, std::set<double>> found;  // by the number of lines
    for (std::size_t i = 0; i < written.trajectories.size(); ++i) {
      const auto length = static_cast<std::size_t>(written.row(i)[0]);
      const double crc32 = written.row(i)[1];
      if (!found.contains(length)) found[length] = checksums_of_stretches(lines, length);
      const auto own = own_files.find({family, written.trajectories[i]});
      const bool is_sound = own != own_files.end() ? text_checksum(read_file(own->second)).crc32 == crc32
                                                   : found[length].contains(crc32);
      if (!is_sound) faults[family].insert(written.trajectories[i]);
    }
  }
  return faults;
}

// The files are read in the opposite order to that in which a job writes them, so none seems to lag.
class FolderAudit {
 public:
  explicit FolderAudit(const std::filesystem::path& folder) : names_{folder}, files_(files_in(folder)) {}

  std::vector<std::string> run() && {
    const std::optional<FieldHeader> checkpoint = header_of(names_.checkpoint());
    if (checkpoint) provenance_ = checkpoint->labels.provenance;
    if (!provenance_ && !file_exists(names_.run_file())) return {};
    unless_damaged([&] {
      if (file_exists(names_.run_file())) run_ = read_run_file(names_.run_file());
    });
    for (const std::filesystem::path& path : files_) {
      const std::optional<MonitorFile> file = identify_monitor_file(path.filename());
      if (path == names_.output_data() || (file && !file->trajectory)) check_lines(path);
    }
    for (const auto& [family, trajectories] : faulty_texts(names_.folder, run_)) {
      const std::string shown = family.ends_with(".0") ? family.substr(0, family.size() - 1) + "*" : family;
      note("{} is missing, damaged or changed for trajectory {}; run.h5 has the numbers",
           (names_.folder / shown).string(), as_ranges(trajectories));
    }
    if (checkpoint && provenance_) check_chain(*checkpoint, *provenance_);
    return std::move(faults_);
  }

 private:
  struct Row {
    double plaquette;
    double dh;
  };

  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    faults_.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  void unless_damaged(const std::function<void()>& read) {
    try {
      read();
    } catch (const SystemError&) {
      throw;
    } catch (const Error& error) {
      note("{}", error.what());
    }
  }

  std::optional<FieldHeader> header_of(const std::filesystem::path& path) {
    std::optional<FieldHeader> header;
    if (file_exists(path)) unless_damaged([&] { header = read_ildg_header(path); });
    return header;
  }

  void check_lines(const std::filesystem::path& path) {
    const std::string text = read_file(path);
    const bool is_output_data = path == names_.output_data();
    NumberSet stray;
    NumberSet disordered;
    std::optional<std::int64_t> before;
    std::int64_t number = 0;
    for (const TextLine& line : text_lines(text)) {
      ++number;
      if (line.is_foreign && line.text.ends_with('\n')) stray.insert(number);
      if (!line.trajectory || line.words.empty()) continue;
      if (line.trajectory < before || (is_output_data && line.trajectory == before))
        disordered.insert(number);
      before = line.trajectory;
      const auto real = [&](std::size_t i) {
        return i < line.words.size() ? config::to_real(line.words[i]).value_or(NAN) : NAN;
      };
      if (is_output_data) rows_[*line.trajectory] = {real(1), real(2)};
    }
    if (!stray.empty()) {
      note("{} has no row in line {}, which is kept as it is. Start a note with #", path.string(),
           as_ranges(stray));
    }
    if (!disordered.empty()) {
      note("in {} the trajectory numbers do not rise at line {}; all rows are kept", path.string(),
           as_ranges(disordered));
    }
  }

  void check_chain(const FieldHeader& checkpoint, const Provenance& provenance) {
    std::int64_t first = provenance.trajectory + 1;
    unless_damaged([&] { first = parse_input(provenance.input, names_.checkpoint()).run.first_trajectory; });
    const auto note_gaps = [&](const std::filesystem::path& path, const auto& has) {
      NumberSet missing;
      for (std::int64_t n = first; n <= provenance.trajectory; ++n) {
        if (!has(n)) missing.insert(n);
      }
      if (!missing.empty()) note("{} has a gap: no row for trajectory {}", path.string(), as_ranges(missing));
    };
    note_gaps(names_.output_data(), [&](std::int64_t n) { return rows_.contains(n); });
    note_gaps(names_.run_file(), [&](std::int64_t n) {
      return std::ranges::binary_search(run_.series["plaquette"].trajectories, n);
    });
    NumberSet differing;
    compare_column("plaquette", &Row::plaquette, differing);
    compare_column("dH", &Row::dh, differing);
    if (!differing.empty()) {
      note("{} and run.h5 differ in trajectory {}: one is damaged, or of another branch",
           names_.output_data().string(), as_ranges(differing));
    }
    if (contradicts_row(checkpoint)) {
      note("{} has another plaquette than trajectory {} has in output.data, so it is of another branch",
           names_.checkpoint().string(), provenance.trajectory);
    }
    check_configurations(provenance);
  }

  void compare_column(const std::string& name, double Row::*column, NumberSet& differing) {
    const Series& series = run_.series[name];
    for (std::size_t i = 0; i < series.trajectories.size(); ++i) {
      const auto row = rows_.find(series.trajectories[i]);
      if (row == rows_.end() || !std::isfinite(series.values[i])) continue;
      if (!(std::abs(row->second.*column - series.values[i]) < printed_precision))
        differing.insert(row->first);
    }
  }

  bool contradicts_row(const FieldHeader& header) const {
    const auto row = rows_.find(header.labels.trajectory().value_or(0));
    const std::optional<double>& plaquette = header.plaquette;
    return row != rows_.end() && plaquette &&
           std::abs(*plaquette - row->second.plaquette) > printed_precision;
  }

  void check_configurations(const Provenance& checkpoint) {
    std::vector<std::string> later;
    std::vector<std::string> foreign;
    for (const std::filesystem::path& path : files_) {
      const std::optional<std::int64_t> number = numeric_suffix(path);
      if (!number || path != names_.configuration(*number)) continue;
      const std::optional<FieldHeader> header = header_of(path);
      // A start field of another program's may lie here.
      if (!header || !header->labels.provenance) continue;
      if (*number > checkpoint.trajectory) {
        later.push_back(path.filename());
      } else if (header->labels.trajectory() != number || contradicts_row(*header)) {
        foreign.push_back(path.filename());
      }
    }
    if (!later.empty()) {
      note(
          "{} holds configurations from after its checkpoint, left by an abandoned branch: {}. Unless the "
          "input is as it was, the chain will not make them again; move them away",
          names_.folder.string(), first_few(later));
    }
    if (!foreign.empty()) {
      note(
          "{} holds configurations of an abandoned branch, whose plaquettes are not those of output.data: "
          "{}. Move them away",
          names_.folder.string(), first_few(foreign));
    }
  }

  FolderNames names_;
  std::vector<std::filesystem::path> files_;
  std::optional<Provenance> provenance_;
  RunFile run_;
  std::map<std::int64_t, Row> rows_;
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<std::string> folder_faults(const std::filesystem::path& folder) {
  return FolderAudit(folder).run();
}

std::set<std::int64_t> trajectories_with_faulty_texts(const std::filesystem::path& folder,
                                                      const RunFile& run) {
  NumberSet all;
  for (auto& [family, trajectories] : faulty_texts(folder, run)) all.merge(trajectories);
  return all;
}

}  // namespace trefoil
