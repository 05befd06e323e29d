// When a job should stop with trajectories left: on a signal, on a stop file, or ahead of its wall time.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>

namespace trefoil {

// The time that one more trajectory would take, with its monitors and the closing checkpoint.
class TimeForecast {
 public:
  void note_trajectory(double seconds, double monitor_seconds);
  void note_save(double seconds);

  // Nothing until a trajectory has been timed.
  std::optional<double> seconds(bool checks_reversibility) const;

 private:
  std::deque<double> recent_;
  double longest_monitors_ = 0;
  double longest_save_ = 0;
};

class StopConditions {
 public:
  // Starts the job's clock, and from now on catches SIGUSR1, SIGTERM and one SIGINT.
  StopConditions();

  // The job ends after `wall_time` seconds or with the SLURM job, whichever is first.
  void watch(std::optional<double> wall_time, std::filesystem::path stop_file);

  // Collective. Why the job should not start a step of this many seconds.
  std::optional<std::string> reason(std::optional<double> next_step_seconds) const;

 private:
  double start_;
  std::optional<double> deadline_;
  std::filesystem::path stop_file_;
};

}  // namespace trefoil
