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
  const bool has_rows = file_exists(names.run_file()) && !read_run_file(names.run_file()).series.empty();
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
    std::optional<Resumption> resumption;
    const auto loads = [&](const std::filesystem::path& path, bool is_only_one, const std::string& before) {
      try {
        read_twice_if_faulty([&] { resumption = load(path, is_only_one); });
        return true;
      } catch (const SystemError& error) {
        throw SystemError(fmt::format("{}. Nothing was changed. If the error stays, move {} away",
                                      error.what(), path.string()));
      } catch (const IoError& error) {
        fault = before + error.what();
        return false;
      }
    };
    if (has_newest && loads(names_.checkpoint(), !has_previous, "")) return resumption;
    if (has_previous && loads(names_.previous_checkpoint(), false, fault + "; and ")) {
      fall_back(fault, has_newest);
      if (resumption) resumption->is_newest = false;
      return resumption;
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

  void fall_back(const std::string& fault, bool has_newest) const {
    log::warning("{}. Falling back to {}", fault, names_.previous_checkpoint().string());
    io_.on_first([&] {
      if (has_newest)
        log::warning("the damaged file is now {}", keep_copy(names_.checkpoint(), ".damaged").string());
    });
  }

  std::optional<Resumption> load(const std::filesystem::path& path, bool is_only_one) {
    const FieldHeader header = read_ildg_header(io_, path);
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
    if (provenance->trajectory >= std::max(before.run.thermalise, before.run.first_trajectory) &&
        provenance->trajectory + 1 < input_.run.thermalise) {
      log::warning(
          "this chain has had accept steps, and will skip them again up to run.thermalise, {}. A branch "
          "needs run.branch_from in each job",
          input_.run.thermalise);
    }
    return Resumption{header.labels, *provenance, changes.recorded};
  }

  const Input& input_;
  const FolderNames& names_;
  const std::optional<OutputFolder>& folder_;
  Simulation& simulation_;
  const IoGroup& io_;
};

}  // namespace

std::optional<Resumption> load_checkpoint(const Input& input, const JobFolder& folder,
                                          Simulation& simulation) {
  return CheckpointSearch(input, folder.names, folder.files, simulation).run();
}

}  // namespace trefoil
