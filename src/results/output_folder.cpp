#include "results/output_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "base/errors.h"
#include "base/log.h"
#include "measure/registry.h"

namespace trefoil {
namespace {

constexpr std::array tmlqcd_files{"nstore_counter", ".nstore_counter", "output.para", "history_hmc_tm"};

// A number that nothing follows may have been cut short, and does not count.
std::optional<std::int64_t> row_label(std::string_view line) {
  constexpr std::string_view heading = "# trajectory ";
  if (line.starts_with(heading)) line.remove_prefix(heading.size());
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  std::int64_t label = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), label);
  if (error != std::errc() || end == line.data() + line.size()) return std::nullopt;
  return label;
}

void rewind_growing_file(const std::filesystem::path& path, std::int64_t next) {
  const std::string text = read_file(path);
  const std::string kept = rows_before(text, next);
  if (kept == text) return;
  log::info("{}: dropping what was written after the checkpoint", path.string());
  if (kept.empty()) {
    std::filesystem::remove(path);
  } else if (kept.size() > text.size()) {
    append_to_file(path, "\n");
  } else {
    File(path, File::Mode::update).resize(std::ssize(kept));
  }
}

}  // namespace

std::filesystem::path FolderNames::configuration(std::int64_t trajectory) const {
  return folder / fmt::format("conf.{:04}", trajectory);
}

std::filesystem::path FolderNames::failed_start(std::int64_t trajectory) const {
  return folder / fmt::format("conf.failed.{:04}", trajectory);
}

OutputFolder::OutputFolder(FolderNames names) : names_(std::move(names)) {
  const std::string folder = names_.folder;
  std::error_code error;
  std::filesystem::create_directories(names_.folder, error);
  if (error) throw IoError(fmt::format("cannot make the folder {}: {}", folder, error.message()));
  for (const char* name : tmlqcd_files) {
    if (!std::filesystem::exists(names_.folder / name, error)) continue;
    throw InputError(
        fmt::format("{} is a folder of tmLQCD's (it holds {}), and is left alone. To take its chain over, "
                    "run the result of trefoil import with another --output",
                    folder, name));
  }
  const File::Claim claim = lock_.emplace(names_.lock(), File::Mode::append).claim();
  if (claim == File::Claim::held_by_another) {
    throw IoError(
        fmt::format("another job is running in {}: it has locked {}", folder, names_.lock().string()));
  }
  if (claim == File::Claim::unsupported) {
    log::warning("the file system of {} cannot lock, so a second job there would go unnoticed", folder);
  }
}

std::vector<std::filesystem::path> OutputFolder::result_files() const {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(names_.folder)) {
    if (entry.path() == names_.output_data() || identify_monitor_file(entry.path().filename()))
      files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

void OutputFolder::rewind(std::int64_t next) const {
  for (const std::filesystem::path& path : result_files()) {
    const MonitorFile file = identify_monitor_file(path.filename()).value_or(MonitorFile{});
    const std::int64_t end = file.of_start_field ? next - 1 : next;
    if (!file.trajectory) {
      rewind_growing_file(path, end);
    } else if (file.trajectory >= end) {
      std::filesystem::remove(path);
    }
  }
}

void OutputFolder::write(const MeasuredText& text) {
  const std::filesystem::path path = names_.folder / text.file;
  (text.append ? append_to_file : write_file)(path, text.text);
  unsynced_.insert(path);
}

std::filesystem::path set_aside(const std::filesystem::path& path) {
  std::filesystem::path name = path.string() + ".damaged";
  for (int i = 2; std::filesystem::exists(name); ++i) name = fmt::format("{}.damaged.{}", path.string(), i);
  std::filesystem::rename(path, name);
  return name;
}

std::string rows_before(const std::string& text, std::int64_t next) {
  std::size_t start = 0;
  while (start < text.size()) {
    const std::size_t newline = text.find('\n', start);
    const bool is_whole = newline != std::string::npos;
    const std::optional<std::int64_t> label =
        row_label(std::string_view{text}.substr(start, is_whole ? newline + 1 - start : newline));
    if (label >= next) break;
    // Earlier rows were synced with the checkpoint, so only an editor can have taken their newline.
    if (!is_whole) return label ? text + "\n" : text.substr(0, start);
    start = newline + 1;
  }
  return text.substr(0, start);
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
