#include "communication/messages.h"

#include <dlfcn.h>

#include <stdexcept>
#include <vector>

#include "base/pulse.h"

#if TREFOIL_MPI
#include <mpi.h>
#endif

namespace trefoil {

// Open MPI, MPICH and ParaStation MPI have this extension, each in a header of its own.
std::optional<bool> mpi_takes_gpu_memory() {
  void* query = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
  if (query == nullptr) return std::nullopt;
  return reinterpret_cast<int (*)()>(query)() == 1;
}

#if TREFOIL_MPI

namespace {

int words_of(std::size_t bytes) { return static_cast<int>((bytes + 3) / 4); }

}  // namespace

struct Messages::Requests {
  std::vector<MPI_Request> sends;
  std::vector<MPI_Request> receives;
};

void Messages::send(const void* data, std::size_t bytes, int to, int tag) {
  MPI_Isend(data, words_of(bytes), MPI_UINT32_T, to, tag, MPI_COMM_WORLD, &requests_->sends.emplace_back());
}

void Messages::receive(void* data, std::size_t bytes, int from, int tag) {
  MPI_Irecv(data, words_of(bytes), MPI_UINT32_T, from, tag, MPI_COMM_WORLD,
            &requests_->receives.emplace_back());
}

std::optional<int> Messages::next_arrival() {
  const pulse::Waiting waiting(pulse::Awaited::ranks);
  auto& [sends, receives] = *requests_;
  for (int done = receives.empty() ? 1 : 0; done == 0 && !abandoned_;) {
    int index = MPI_UNDEFINED;
    MPI_Status status{};
    MPI_Testany(static_cast<int>(receives.size()), receives.data(), &index, &done, &status);
    if (index != MPI_UNDEFINED) return status.MPI_TAG;
  }
  for (int done = sends.empty() ? 1 : 0; done == 0 && !abandoned_;)
    MPI_Testall(static_cast<int>(sends.size()), sends.data(), &done, MPI_STATUSES_IGNORE);
  sends.clear();
  receives.clear();
  return std::nullopt;
}

#else

struct Messages::Requests {};

void Messages::send(const void* /*data*/, std::size_t /*bytes*/, int /*to*/, int /*tag*/) {
  throw std::logic_error("a build without MPI has no other rank to send to");
}

void Messages::receive(void* /*data*/, std::size_t /*bytes*/, int /*from*/, int /*tag*/) {
  throw std::logic_error("a build without MPI has no other rank to receive from");
}

std::optional<int> Messages::next_arrival() { return std::nullopt; }

#endif

Messages::Messages() : requests_(std::make_unique<Requests>()) {}
Messages::~Messages() = default;

}  // namespace trefoil
