#include "archive/archive.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "archive/qcdml.h"
#include "base/errors.h"
#include "base/log.h"
#include "io/file.h"
#include "io/inspection.h"
#include "keys/text.h"

namespace trefoil {
namespace {

namespace fs = std::filesystem;

struct KeptField {
  fs::path path;
  ArchivedField field;
  Theory theory;
  std::uint64_t seed = 0;
  std::string ensemble;
  fs::path document{};
};

// In the order of their numbers.
std::vector<fs::path> kept_files(const fs::path& folder) {
  if (!fs::is_directory(folder)) throw InputError(fmt::format("{} is not a folder", folder.string()));
  std::vector<fs::path> paths;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    const std::string name = path.filename();
    if (name.starts_with("conf.") && name.find_last_not_of("0123456789") == name.find('.') &&
        number_in_name(path)) {
      paths.push_back(path);
    }
  }
  if (paths.empty()) throw InputError(fmt::format("{} holds no conf.NNNN", folder.string()));
  std::ranges::sort(paths, {}, number_in_name);
  return paths;
}

// From the header alone.
KeptField described(const fs::path& path) {
  const FieldHeader header = read_header(path);
  const Labels& labels = header.labels;
  if (!labels.provenance) {
    throw InputError(
        fmt::format("{} does not state its action, since trefoil did not write it as ILDG", path.string()));
  }
  if (labels.origin.date.empty()) damaged(path, "it has lost its date");
  const Input input = parse_input(labels.provenance->input, path);
  if (header.size != input.lattice.size) {
    damaged(path, fmt::format("its extents are {}, and those of its input {}", size_text(header.size),
                              size_text(input.lattice.size)));
  }
  try {
    return {path,
            {labels.origin, labels.logical_file_name, header.storage.precision, uncorrected_rationals(input),
             labels.provenance->trajectory < input.run.thermalise},
            stated_theory(input),
            labels.provenance->seed,
            input.run.ensemble};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

// A folder is one replica. Its newest file names the series; without run.series, the seed does. Two folders
// share a series if one continues the other.
std::vector<KeptField> read_replicas(const std::vector<std::string>& folders) {
  std::vector<KeptField> all;
  std::vector<std::string> names;
  std::set<fs::path> seen;
  for (const std::string& folder : folders) {
    if (!seen.insert(fs::weakly_canonical(fs::path(folder) / "")).second) continue;
    std::vector<KeptField> fields;
    for (const fs::path& path : kept_files(folder)) fields.push_back(described(path));
    std::string series = fields.back().field.origin.series;
    if (!config::is_name(series)) series = std::to_string(fields.back().seed);
    const auto is_taken = [&](const KeptField& kept) {
      return std::ranges::any_of(all, [&](const KeptField& other) {
        return other.field.origin.series == series && other.path.filename() == kept.path.filename();
      });
    };
    if (std::ranges::any_of(fields, is_taken)) {
      const std::string wanted = std::exchange(series, config::unused_name(series, names));
      log::warning("{} repeats trajectories of the series {}, so its own is called {}", folder, wanted,
                   series);
    }
    names.push_back(series);
    for (KeptField& kept : fields) kept.field.origin.series = series;
    all.insert(all.end(), fields.begin(), fields.end());
  }
  return all;
}

[[noreturn]] void ask_to_relabel(const KeptField& kept, const std::string& cause) {
  const std::string name = kept.path.filename();
  throw InputError(
      fmt::format("{0}. Relabel the files of that chain into a new folder, each as in\n"
                  "  trefoil convert {1} NEW/{2} --format ildg --lfn lfn://{3}/{4}/{2}\n"
                  "and archive NEW in its place. To avoid this, give each replica its own run.series",
                  cause, kept.path.string(), name, kept.ensemble, kept.field.origin.series));
}

void check_one_ensemble(const std::vector<KeptField>& all) {
  std::map<std::string, fs::path> owners;
  for (const KeptField& kept : all) {
    if (kept.theory != all.front().theory) {
      throw InputError(
          fmt::format("these are of two ensembles, so archive each by itself:\n  {}: {}\n  {}: {}",
                      all.front().path.string(), theory_text(all.front().theory), kept.path.string(),
                      theory_text(kept.theory)));
    }
    const std::string& name = kept.field.logical_file_name;
    if (!is_uri(name)) {
      ask_to_relabel(kept, fmt::format("the logical file name of {}, {}, is no URI", kept.path.string(),
                                       config::shown(name)));
    }
    if (const auto [owner, is_new] = owners.emplace(name, kept.path); !is_new) {
      ask_to_relabel(kept, fmt::format("{} and {} have the same logical file name, {}",
                                       owner->second.string(), kept.path.string(), name));
    }
  }
}

void verify(KeptField& kept) {
  const Inspection found = inspect_configuration(kept.path);
  for (const std::string& warning : found.header.warnings) log::warning("{}", warning);
  kept.field.plaquette = found.plaquette;
  kept.field.cksum = payload_cksum(kept.path, found.header);
  log::info("verified {}, with plaquette {:.12f}", kept.path.string(), found.plaquette);
  // A growing chain may be archived again, but another one must not take its place.
  if (fs::exists(kept.document) &&
      read_file(kept.document).find(fmt::format(">{}<", kept.field.cksum)) == std::string::npos) {
    throw InputError(
        fmt::format("{} describes another field than {}, and is left alone: give another --output",
                    kept.document.string(), kept.path.string()));
  }
}

void publish(const fs::path& path, const std::string& text) {
  fs::create_directories(fs::absolute(path).parent_path());
  const Draft draft(path);
  write_file(draft.path(), text);
  draft.publish();
}

}  // namespace

void write_archive(const std::vector<std::string>& folders, const ArchiveMetadata& meta,
                   const fs::path& output) {
  std::vector<KeptField> all = read_replicas(folders);
  check_one_ensemble(all);
  std::set<std::string> series;
  for (const KeptField& kept : all) series.insert(kept.field.origin.series);
  Parameters uncorrected;
  for (KeptField& kept : all) {
    kept.document = (series.size() > 1 ? output / kept.field.origin.series : output) /
                    (kept.path.filename().string() + ".xml");
    verify(kept);
    if (!kept.field.uncorrected.empty()) uncorrected = kept.field.uncorrected;
  }

  publish(output / "ensemble.xml", ensemble_document(meta, all.front().theory, uncorrected));
  for (const KeptField& kept : all) publish(kept.document, configuration_document(meta, kept.field));
  if (const auto count =
          std::ranges::count_if(all, [](const KeptField& kept) { return kept.field.is_thermalising; })) {
    log::warning(
        "{} of the configurations were taken while thermalising, without the accept step, and are marked so",
        count);
  }
  if (!uncorrected.empty()) {
    log::warning(
        "a rational approximation has no correction, so the ensemble is stated as not exact, and as needing "
        "reweighting");
  }
  log::info("wrote {} and the documents of {} configurations in {} series",
            (output / "ensemble.xml").string(), all.size(), series.size());
}

}  // namespace trefoil
