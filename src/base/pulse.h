// What the threads of this rank wait for, and a count of the waits that have ended. A watchdog reads both.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace trefoil::pulse {

// When a job stalls, a rank that is earlier in this list is more likely to be the cause.
enum class Awaited { nothing, files, device, ranks };

namespace detail {
inline std::array<std::atomic<int>, 4> waiting_threads{};
inline std::atomic<std::uint64_t> ended_waits{0};
}  // namespace detail

// Lives around a call that may block. Any thread may have one.
class Waiting {
 public:
  explicit Waiting(Awaited what) : threads_(detail::waiting_threads.at(static_cast<std::size_t>(what))) {
    ++threads_;
  }
  ~Waiting() {
    --threads_;
    ++detail::ended_waits;
  }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;

 private:
  std::atomic<int>& threads_;
};

inline std::uint64_t beats() { return detail::ended_waits; }

inline Awaited awaited() {
  for (const Awaited what : {Awaited::files, Awaited::device, Awaited::ranks}) {
    if (detail::waiting_threads.at(static_cast<std::size_t>(what)) > 0) return what;
  }
  return Awaited::nothing;
}

}  // namespace trefoil::pulse
