#include "run/job_folder.h"

#include "base/errors.h"
#include "base/log.h"
#include "communication/ranks.h"

namespace trefoil {

JobFolder::JobFolder(const IoGroup& io, std::filesystem::path folder,
                     const std::function<void(const FolderNames&)>& check)
    : names{std::move(folder)} {
  io.on_first([&] {
    if (check) check(names);
    make_output_folder(names);
  });
  io.on_each([&] { pin.emplace(names.folder); });
  io.on_first([&] {
    files.emplace(names);
    // A log with a second name, as cp -l makes, is another folder's too.
    if (file_exists(names.log()) && has_second_name(names.log()))
      replace_file(names.log(), read_file(names.log()));
    log::attach_file(names.log());
  });
  require_its_name(io);
}

void JobFolder::write(const IoGroup& io, const std::function<void(OutputFolder&)>& work) {
  io.on_first([&] {
    if (!files) return;
    files->confirm_lock();
    work(*files);
  });
}

bool JobFolder::has_its_name(const IoGroup& io) const {
  return io.max(ranks::is_first() && pin && pin->new_name() ? 1 : 0) == 0;
}

void JobFolder::require_its_name(const IoGroup& io) const {
  io.on_first([&] {
    const std::optional<std::filesystem::path> name = pin ? pin->new_name() : std::nullopt;
    if (!name) return;
    throw IoError(
        fmt::format("{} is no longer the folder that this job locked. All its work is in {}: go on "
                    "with that as --output",
                    names.folder.string(), name->string()));
  });
}

}  // namespace trefoil
