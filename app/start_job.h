// What the commands that compute on an input do first.
#pragma once

#include <filesystem>
#include <string>

#include "base/log.h"
#include "command.h"
#include "communication/start.h"
#include "config/input.h"
#include "profile/profile.h"
#include "results/version.h"

namespace trefoil {

inline Input start_job(const std::string& input_file, const CommonOptions& common,
                       InputUse use = InputUse::chain) {
  const profile::Scope scope("start", profile::Category::setup);
  Input input = load_input(input_file, common.settings, use);
  log::info("{}", version());
  BackendOptions backend = common.backend;
  backend.sites = volume(input.lattice.size);
  backend.through_self = input.lattice.self_halo != std::array<bool, 4>{};
  start_backend(backend);
  return input;
}

// --output, or else a folder in the working directory that is named after the input.
inline std::filesystem::path output_folder(const std::string& input_file, const CommonOptions& common,
                                           const std::string& suffix) {
  return common.output.value_or(std::filesystem::path(input_file).stem().string() + suffix);
}

}  // namespace trefoil
