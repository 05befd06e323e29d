#include "results/output_folder.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "base/errors.h"
#include "measure/registry.h"
#include "results/text_lines.h"

namespace trefoil {
namespace {

constexpr std::array tmlqcd_files{"nstore_counter", ".nstore_counter", "output.para", "history_hmc_tm"};

bool is_own_draft(const FolderNames& names, const std::filesystem::path& path) {
  const std::string name = path.stem().string().substr(1);
  return path == Draft::name_for(names.folder / name) &&
         (name.starts_with("conf.") || name.starts_with("run.h5") || name.starts_with("output.data") ||
          identify_monitor_file(name));
}

}  // namespace

std::filesystem::path FolderNames::configuration(std::int64_t trajectory) const {
  return folder / fmt::format("conf.{:04}", trajectory);
}

std::filesystem::path FolderNames::failed_start(std::int64_t trajectory) const {
  return folder / fmt::format("conf.failed.{:04}", trajectory);
}

void make_output_folder(const FolderNames& names) {
  const std::string folder = names.folder;
  std::error_code error;
  std::filesystem::create_directories(names.folder, error);
  if (error) throw IoError(fmt::format("cannot make the folder {}: {}", folder, error.message()));
  for (const char* name : tmlqcd_files) {
    if (!std::filesystem::exists(names.folder / name, error)) continue;
    throw InputError(
        fmt::format("{} is a folder of tmLQCD's (it holds {}), and is left alone. To take its chain over, "
                    "run the result of trefoil import with another --output",
                    folder, name));
  }
}

OutputFolder::OutputFolder(FolderNames names) : names_(std::move(names)), lock_(names_.lock()) {
  for (const std::filesystem::path& path : files_in(names_.folder)) {
    if (is_own_draft(names_, path)) remove_file(path);
  }
}

std::vector<std::filesystem::path> OutputFolder::result_files() const {
  std::vector<std::filesystem::path> files = files_in(names_.folder);
  std::erase_if(files, [&](const std::filesystem::path& path) {
    return path != names_.output_data() && !identify_monitor_file(path.filename());
  });
  return files;
}

void OutputFolder::write(const MeasuredText& text) {
  const std::filesystem::path path = names_.folder / text.file;
  (text.append ? append_to_file : write_file)(path, text.text);
  unsynced_.insert(path);
}

void OutputFolder::insert(const MeasuredText& text, std::int64_t trajectory) const {
  const std::filesystem::path path = names_.folder / text.file;
  const bool has_rows = text.append && file_exists(path);
  replace_file(path, has_rows ? with_rows(read_file(path), trajectory, text.text) : text.text);
}

std::filesystem::path unused_name(const std::filesystem::path& path) {
  std::filesystem::path name = path;
  for (int i = 2; file_exists(name); ++i) name = fmt::format("{}.{}", path.string(), i);
  return name;
}

std::filesystem::path keep_copy(const std::filesystem::path& path, const std::string& suffix) {
  std::filesystem::path name = unused_name(path.string() + suffix);
  replace_by_copy(name, path);
  return name;
}

std::optional<std::int64_t> numeric_suffix(const std::filesystem::path& path) {
  const std::string suffix = path.extension();
  if (suffix.empty()) return std::nullopt;
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(&suffix[1], suffix.data() + suffix.size(), number);
  if (error != std::errc() || end != suffix.data() + suffix.size()) return std::nullopt;
  return number;
}

}  // namespace trefoil
