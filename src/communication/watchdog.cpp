#include "communication/watchdog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <future>
#include <thread>
#include <utility>

#include "base/log.h"
#include "base/pulse.h"
#include "communication/ranks.h"
#include "profile/profile.h"

namespace trefoil::watchdog {
namespace {

constexpr std::chrono::duration<double> tick{0.25};
constexpr double seconds_before_listening = 2;  // so a healthy job's MPI is left alone
constexpr std::chrono::seconds time_to_end{30};

std::atomic<double> expected_step{180};  // until one has been timed
std::atomic<double> expected_end{INFINITY};

std::promise<void> stopping;
std::thread& watcher = *new std::thread;  // MPI_Abort may call exit(), which must not destroy it

[[noreturn]] void end_stalled_job(double seconds, const std::vector<std::string>& hosts) {
  // MPI or the log's file system may be what hangs.
  std::thread([] {
    std::this_thread::sleep_for(time_to_end);
    std::_Exit(static_cast<int>(ExitCode::failure));
  }).detach();
  const std::string stalled = fmt::format("the job has stood still for {:.0f} s", seconds);
  const int awaited = static_cast<int>(pulse::awaited());
  if (ranks::threads_may_communicate()) {
    const Answers answers = roll_call(Trouble::stall, awaited);
    end_job(answers, ExitCode::failure, fmt::format("{}: {}", stalled, blame(answers, hosts)));
  }
  log::error("{}, says rank {}. The rank to blame is one that does not say so", stalled, ranks::rank());
  std::_Exit(static_cast<int>(ExitCode::failure));
}

// It counts ticks and not the clock's time, so that a job may be suspended as a whole.
void watch_pulse(const std::future<void>& stopped, const std::vector<std::string>& hosts) {
  std::uint64_t beats = 0;
  double still = 0;
  while (stopped.wait_for(tick) == std::future_status::timeout) {
    const std::uint64_t before = std::exchange(beats, pulse::beats());
    still = beats == before ? still + tick.count() : 0;
    if (still < seconds_before_listening) continue;
    if (still >= limit(expected_step, profile::now() > expected_end) ||
        (ranks::threads_may_communicate() && is_called(Trouble::stall))) {
      end_stalled_job(still, hosts);
    }
  }
}

}  // namespace

void start() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  std::vector<std::string> hosts;
  for (const auto& name : ranks::all_gather(host)) hosts.emplace_back(name.data());
  watcher = std::thread(watch_pulse, stopping.get_future(), std::move(hosts));
}

void stop() {
  stopping.set_value();
  watcher.join();
}

void expect_steps_of(double seconds) { expected_step = seconds; }
void expect_end_at(double time) { expected_end = time; }

// A busy file system can stop a healthy job for minutes, so the limit is generous while there is time.
double limit(double step_seconds, bool past_the_end) {
  return past_the_end ? std::clamp(step_seconds, 15.0, 300.0) : std::clamp(10 * step_seconds, 60.0, 1800.0);
}

std::string blame(const Answers& answers, const std::vector<std::string>& hosts) {
  constexpr std::size_t most_names = 8;
  constexpr std::array states{"stuck outside MPI and the GPU, as on a file", "stuck in MPI-IO",
                              "waiting for the GPU", "waiting for the network"};
  const std::optional<int> worst = std::ranges::min(answers);
  const char* state = worst ? states.at(*worst) : "not answering";
  std::vector<std::string> names;
  for (std::size_t rank = 0; rank < answers.size(); ++rank) {
    if (answers[rank] == worst) names.push_back(fmt::format("rank {} on {}", rank, hosts[rank]));
  }
  if (names.size() == answers.size()) return fmt::format("every rank is {}", state);
  const char* verb = names.size() == 1 ? "is" : "are";
  if (names.size() > most_names) {
    names[most_names - 1] = fmt::format("and {} more", names.size() - most_names + 1);
    names.resize(most_names);
  }
  return fmt::format("{} {} {}", fmt::join(names, ", "), verb, state);
}

}  // namespace trefoil::watchdog
