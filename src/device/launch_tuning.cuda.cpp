#include "device/launch_tuning.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <vector>

#include "device/backend.h"
#include "device/cuda_support.h"

namespace trefoil::gpu {

constexpr std::array candidate_blocks{largest_block, 64, 32};
constexpr std::size_t trials_per_candidate = 6;

struct Tuning {
  std::string key;
  int threads = 0;  // 0 while the trials run
  std::size_t trials = 0;
  std::array<std::vector<float>, candidate_blocks.size()> milliseconds{};
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;

  // A solver launches a kernel twice in an iteration, so each candidate gets two launches in a row.
  std::size_t candidate() const { return trials / 2 % candidate_blocks.size(); }
};

namespace {

std::int64_t trial_count = 0;
bool last_was_backwards = false;

std::filesystem::path cache_file() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const auto folder = cache != nullptr && *cache != '\0'
                          ? cache
                          : std::filesystem::path(home != nullptr ? home : ".") / ".cache";
  return folder / "trefoil" / "launch-shapes-1.txt";
}

// A line is "threads key".
std::map<std::string, int> read_cache() {
  std::map<std::string, int> shapes;
  std::ifstream file(cache_file());
  int threads = 0;
  for (std::string key; file >> threads >> std::ws && std::getline(file, key);) {
    if (std::ranges::count(candidate_blocks, threads) > 0) shapes[key] = threads;
  }
  return shapes;
}

// Jobs that write at once may lose each other's newest line, never the file. A failure only means tuning
// again.
void add_to_cache(const Tuning& tuning) {
  auto shapes = read_cache();
  shapes[tuning.key] = tuning.threads;
  std::error_code ignored;
  std::filesystem::create_directories(cache_file().parent_path(), ignored);
  std::string temporary = cache_file().string() + ".XXXXXX";
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) return;
  close(descriptor);
  std::ofstream file(temporary);
  for (const auto& [key, threads] : shapes) file << threads << ' ' << key << '\n';
  file.close();
  if (file) std::filesystem::rename(temporary, cache_file(), ignored);
  std::filesystem::remove(temporary, ignored);
}

Tuning& tuning_of(const std::string& kernel, int count) {
  static const std::map<std::string, int> cached = read_cache();
  static std::map<std::pair<const std::string*, int>, Tuning> tunings;
  Tuning& tuning = tunings[{&kernel, count}];
  if (tuning.key.empty()) {
    tuning.key = fmt::format("{}; {}; {}", backend_description(), kernel, count);
    if (const auto found = cached.find(tuning.key); found != cached.end()) tuning.threads = found->second;
  }
  return tuning;
}

// By the median: a solver that has converged skips its remaining launches.
void choose_winner(Tuning& tuning) {
  for (auto& times : tuning.milliseconds) std::ranges::sort(times);
  const auto best = std::ranges::min_element(tuning.milliseconds, {},
                                             [](const auto& times) { return times[times.size() / 2]; });
  tuning.threads = candidate_blocks.at(best - tuning.milliseconds.begin());
  add_to_cache(tuning);
}

}  // namespace

LaunchShape::LaunchShape(const std::string& kernel, int count, bool tuned) {
  backwards_ = last_was_backwards = !last_was_backwards;
  if (!tuned) return;
  Tuning& tuning = tuning_of(kernel, count);
  threads_ = tuning.threads > 0 ? tuning.threads : candidate_blocks.at(tuning.candidate());
  if (tuning.threads > 0) return;
  trial_ = &tuning;
  ++trial_count;
  check(cudaEventCreate(&tuning.start), "making an event");
  check(cudaEventCreate(&tuning.end), "making an event");
  check(cudaEventRecord(tuning.start, stream()), "recording an event");
}

LaunchShape::~LaunchShape() {
  if (trial_ == nullptr) return;
  float milliseconds = 0;
  cudaEventRecord(trial_->end, stream());
  cudaEventSynchronize(trial_->end);
  cudaEventElapsedTime(&milliseconds, trial_->start, trial_->end);
  cudaEventDestroy(trial_->start);
  cudaEventDestroy(trial_->end);
  trial_->milliseconds[trial_->candidate()].push_back(milliseconds);
  if (++trial_->trials == trials_per_candidate * candidate_blocks.size()) choose_winner(*trial_);
}

std::int64_t tuning_trials() { return trial_count; }

}  // namespace trefoil::gpu
