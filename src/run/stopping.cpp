#include "run/stopping.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "base/log.h"
#include "communication/ranks.h"
#include "communication/watchdog.h"
#include "profile/profile.h"

namespace trefoil {
namespace {

enum class StopCause { none, wall_time, stop_file, user_signal, termination, interrupt };
constexpr std::array stop_cause_names{
    "", "the wall time is near", "there is a stop file", "SIGUSR1", "SIGTERM", "SIGINT"};

constexpr std::size_t remembered_trajectories = 20;
constexpr double forecast_margin = 1.2;
constexpr double closing_seconds = 0.5;

// Any thread may take a signal.
std::atomic<StopCause> signalled{StopCause::none};

template <StopCause cause>
void catch_signal(int number, int flags = 0) {
  struct sigaction action {};
  action.sa_handler = [](int) { signalled = cause; };
  action.sa_flags = SA_RESTART | flags;
  sigaction(number, &action, nullptr);
}

std::optional<double> slurm_seconds_left() {
  const char* text = std::getenv("SLURM_JOB_END_TIME");
  const auto end = text != nullptr ? static_cast<std::time_t>(std::strtoll(text, nullptr, 10)) : 0;
  if (end <= 0) return std::nullopt;
  return std::difftime(end, std::time(nullptr));
}

}  // namespace

void TimeForecast::note_trajectory(double seconds, double monitor_seconds) {
  recent_.push_back(seconds);
  if (recent_.size() > remembered_trajectories) recent_.pop_front();
  longest_monitors_ = std::max(longest_monitors_, monitor_seconds);
}

void TimeForecast::note_save(double seconds) { longest_save_ = std::max(longest_save_, seconds); }

std::optional<double> TimeForecast::seconds(bool checks_reversibility) const {
  if (recent_.empty()) return std::nullopt;
  const double trajectory = std::ranges::max(recent_) * (checks_reversibility ? 2 : 1);
  // The last save may write conf.NNNN as well as the checkpoint.
  return forecast_margin * (trajectory + longest_monitors_ + 2 * longest_save_) + closing_seconds;
}

StopConditions::StopConditions() : start_(profile::now()) {
  catch_signal<StopCause::user_signal>(SIGUSR1);
  catch_signal<StopCause::termination>(SIGTERM);
  catch_signal<StopCause::interrupt>(SIGINT, static_cast<int>(SA_RESETHAND));
}

void StopConditions::watch(std::optional<double> wall_time, std::filesystem::path stop_file) {
  stop_file_ = std::move(stop_file);
  if (wall_time) deadline_ = start_ + *wall_time;
  if (const std::optional<double> left = slurm_seconds_left()) {
    const double end = profile::now() + *left;
    deadline_ = std::min(deadline_.value_or(end), end);
  }
  if (deadline_) watchdog::expect_end_at(*deadline_);
  if (deadline_) log::info("this job has {:.0f} s left", *deadline_ - profile::now());
}

std::optional<std::string> StopConditions::reason(std::optional<double> next_step_seconds) const {
  if (next_step_seconds) watchdog::expect_steps_of(*next_step_seconds);
  StopCause mine = signalled;
  if (mine == StopCause::none && ranks::is_first()) {
    if (deadline_ && next_step_seconds && profile::now() + *next_step_seconds > *deadline_) {
      mine = StopCause::wall_time;
    }
    if (std::error_code ignored; std::filesystem::exists(stop_file_, ignored)) mine = StopCause::stop_file;
  }
  const auto cause = static_cast<StopCause>(static_cast<int>(ranks::max(static_cast<int>(mine))));
  if (cause == StopCause::none) return std::nullopt;
  const std::string name = stop_cause_names.at(static_cast<std::size_t>(cause));
  return cause == StopCause::stop_file ? fmt::format("{}; remove {} to go on", name, stop_file_.string())
                                       : name;
}

}  // namespace trefoil
