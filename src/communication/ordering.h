// The order of launches and exchanges: graphs, and halos that travel while the interior is computed.
#pragma once

#include <functional>
#include <utility>

namespace trefoil {

// A fixed sequence of launches, which a GPU replays as a graph once it has run and its kernels are tuned.
// `body` must not allocate, download, or depend on host values that change. It may exchange halos, sum and
// gather, and call another Repeated. Calling it is collective. Where MPI carries the data there is no graph.
class Repeated {
 public:
  explicit Repeated(std::function<void()> body) : body_(std::move(body)) {}
  void operator()();
  // For when `body` has come to launch other kernels, or on other memory.
  void forget() {
    graph_ = nullptr;
    warm_ = false;
  }

 private:
  std::function<void()> body_;
  std::function<void()> graph_;
  bool warm_ = false;
};

// Runs `receive`; on a GPU in a second stream, beside `interior`. That must not communicate, nor write what
// `receive` reads.
void overlap(const std::function<void()>& interior, const std::function<void()>& receive);

}  // namespace trefoil
