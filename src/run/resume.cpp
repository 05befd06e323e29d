#include "run/resume.h"

#include <fmt/ranges.h>

#include "base/errors.h"
#include "base/log.h"
#include "communication/ranks.h"

namespace trefoil {
namespace {

// Names a file with results, or is empty.
std::string some_result(const FolderNames& names, const OutputFolder& folder) {
  const std::vector<std::filesystem::path> files = folder.result_files();
  if (!files.empty()) return files.front();
  const bool has_rows =
      std::filesystem::exists(names.run_file()) && !read_run_file(names.run_file()).series.empty();
  return has_rows ? names.run_file() : "";
}

// A later release may add keys without raising any version.
Input stored_input(const Provenance& provenance, const std::filesystem::path& path) {
  try {
    return parse_input(provenance.input, path);
  } catch (const InputError& error) {
    throw InputError(fmt::format("this trefoil cannot read the input in the checkpoint; use {} or later. {}",
                                 provenance.code, error.what()));
  }
}

class CheckpointSearch {
 public:
  CheckpointSearch(const Input& input, const FolderNames& names, const std::optional<OutputFolder>& folder,
                   Simulation& simulation)
      : input_(input), names_(names), folder_(folder), simulation_(simulation), io_(simulation.io) {}

  std::optional<Resumption> run() {
    const bool has_newest = io_.exists(names_.checkpoint());
    const bool has_previous = io_.exists(names_.previous_checkpoint());
    if (!has_newest && !has_previous) {
      refuse_results();
      return std::nullopt;
    }
    std::string fault = names_.checkpoint().string() + " is missing";
    try {
      if (has_newest) return load(names_.checkpoint(), !has_previous);
    } catch (const IoError& error) {
      fault = error.what();
    }
    try {
      if (has_previous) return fall_back(fault, has_newest);
    } catch (const IoError& error) {
      fault += fmt::format("; and {}", error.what());
    }
    throw IoError(fmt::format("no checkpoint is good: {}. To go on from a 64-bit conf.NNNN, copy it to {}",
                              fault, names_.checkpoint().string()));
  }

 private:
  std::string result() const {
    std::string name;
    io_.on_first([&] {
      if (folder_) name = some_result(names_, *folder_);
    });
    ranks::broadcast(name);
    return name;
  }

  void refuse_results() const {
    const std::string name = result();
    if (name.empty()) return;
    throw InputError(
        fmt::format("{} has no checkpoint but holds results, such as {}, and is left alone. Give another "
                    "--output or, to go on from a 64-bit conf.NNNN of this chain, copy it to {}",
                    names_.folder.string(), name, names_.checkpoint().string()));
  }

  std::optional<Resumption> fall_back(const std::string& fault, bool has_newest) {
    std::optional<Resumption> resumption = load(names_.previous_checkpoint(), false);
    log::warning("{}. Falling back to {}", fault, names_.previous_checkpoint().string());
    io_.on_first([&] {
      if (has_newest) log::warning("the damaged file is now {}", set_aside(names_.checkpoint()).string());
    });
    if (resumption) resumption->is_newest = false;
    return resumption;
  }

  std::optional<Resumption> load(const std::filesystem::path& path, bool is_only_one) {
    const IldgHeader header = read_ildg_header(io_, path);
    const std::optional<Provenance>& provenance = header.labels.provenance;
    if (!provenance || provenance->generator_state.empty()) {
      const std::string fault = fmt::format("{} is not a checkpoint of trefoil's", path.string());
      if (!is_only_one) throw IoError(fault);
      throw InputError(
          fault + ", and is left alone. To start from it, name it in run.start and give another --output");
    }
    const Input before = stored_input(*provenance, path);
    // Until its first trajectory, a chain is not bound by its input.
    const bool is_at_start = provenance->trajectory < before.run.first_trajectory;
    if (is_at_start && provenance->input != to_yaml(input_) && result().empty()) return std::nullopt;

    const InputChanges changes = input_changes(before, input_);
    if (!changes.refused.empty()) {
      throw InputError(
          fmt::format("the input describes another chain than the one in {}:\n  {}\nTo branch off, start "
                      "from {} with another seed and another --output",
                      names_.folder.string(), fmt::join(changes.refused, "\n  "), path.string()));
    }
    for (const std::string& warning : changes.warnings) log::warning("{}", warning);
    simulation_.load(path);
    return Resumption{header.labels, *provenance, changes.recorded};
  }

  const Input& input_;
  const FolderNames& names_;
  const std::optional<OutputFolder>& folder_;
  Simulation& simulation_;
  const IoGroup& io_;
};

}  // namespace

std::optional<Resumption> load_checkpoint(const Input& input, const FolderNames& names,
                                          const std::optional<OutputFolder>& folder, Simulation& simulation) {
  return CheckpointSearch(input, names, folder, simulation).run();
}

std::size_t rewind_results(const FolderNames& names, const OutputFolder& folder, std::int64_t next) {
  const profile::Scope scope("rewind", profile::Category::io);
  if (std::filesystem::exists(names.run_file())) {
    try {
      read_run_file(names.run_file());
    } catch (const IoError& error) {
      log::warning("{}. It is now {}", error.what(), set_aside(names.run_file()).string());
    }
  }
  const bool has_run_file = std::filesystem::exists(names.run_file());
  if (!has_run_file) log::warning("{} starts anew at trajectory {}", names.run_file().string(), next);
  const std::size_t jobs = has_run_file ? rewind_run_file(names.run_file(), next) : 0;
  folder.rewind(next);
  return jobs;
}

}  // namespace trefoil
