// NCCL is loaded when a job first asks for it, so that the program starts on machines without it.
#if TREFOIL_NCCL

#include <dlfcn.h>
#include <fmt/core.h>
#include <nccl.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <future>
#include <thread>
#include <vector>

#include "base/errors.h"
#include "communication/carrier.h"
#include "communication/halo_channel.h"
#include "communication/ranks.h"
#include "communication/sum_words_kernel.h"
#include "device/cuda_support.h"
#include "device/memory.h"

namespace trefoil {
namespace {

template <class Function>
Function* nccl_function(const char* symbol) {
  static void* const library = dlopen("libnccl.so.2", RTLD_NOW);
  void* function = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (function == nullptr) throw DeviceError("libnccl.so.2 cannot be loaded");
  return reinterpret_cast<Function*>(function);
}

#define TREFOIL_NCCL_FUNCTION(symbol) nccl_function<decltype(symbol)>(#symbol)

struct Nccl {
  decltype(&ncclGetErrorString) error_string = TREFOIL_NCCL_FUNCTION(ncclGetErrorString);
  decltype(&ncclGetUniqueId) unique_id = TREFOIL_NCCL_FUNCTION(ncclGetUniqueId);
  decltype(&ncclCommInitRank) connect = TREFOIL_NCCL_FUNCTION(ncclCommInitRank);
  decltype(&ncclCommAbort) disconnect = TREFOIL_NCCL_FUNCTION(ncclCommAbort);
  decltype(&ncclGroupStart) start_group = TREFOIL_NCCL_FUNCTION(ncclGroupStart);
  decltype(&ncclGroupEnd) end_group = TREFOIL_NCCL_FUNCTION(ncclGroupEnd);
  decltype(&ncclSend) send = TREFOIL_NCCL_FUNCTION(ncclSend);
  decltype(&ncclRecv) receive = TREFOIL_NCCL_FUNCTION(ncclRecv);
  decltype(&ncclAllReduce) all_reduce = TREFOIL_NCCL_FUNCTION(ncclAllReduce);
  decltype(&ncclAllGather) all_gather = TREFOIL_NCCL_FUNCTION(ncclAllGather);

  void check(ncclResult_t result) const {
    if (result != ncclSuccess) throw DeviceError(fmt::format("NCCL: {}", error_string(result)));
  }
};

const Nccl& nccl() {
  static const Nccl functions;
  return functions;
}

// On a thread of its own, which is left behind if the time runs out.
ncclComm_t connect_within(double seconds, const ncclUniqueId& id) {
  std::packaged_task<ncclComm_t()> task([id] {
    use_backend_on_this_thread();
    ncclComm_t communicator = nullptr;
    nccl().check(nccl().connect(&communicator, ranks::count(), id, ranks::rank()));
    return communicator;
  });
  auto connected = task.get_future();
  std::thread(std::move(task)).detach();
  if (connected.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::timeout) {
    throw DeviceError(fmt::format("NCCL has not connected within {:g} s", seconds));
  }
  return connected.get();
}

class NcclCarrier : public Carrier {
 public:
  explicit NcclCarrier(ncclComm_t communicator) : communicator_(communicator) {}
  ~NcclCarrier() override {
    if (!abandoned_) nccl().disconnect(communicator_);  // unlike ncclCommDestroy, it waits for no rank
  }
  NcclCarrier(const NcclCarrier&) = delete;
  NcclCarrier& operator=(const NcclCarrier&) = delete;
  Transport transport() const override { return Transport::nccl; }

  // NCCL has no tags: the messages between two ranks match in their order.
  void exchange(std::span<const Parcel> parcels) override {
    if (!begin(exchange_leaf())) return;
    std::vector<Parcel> incoming(parcels.begin(), parcels.end());
    std::ranges::sort(incoming, {}, [](const Parcel& parcel) { return opposite(parcel.face); });
    const Nccl& n = nccl();
    n.check(n.start_group());
    for (const Parcel& p : parcels)
      n.check(n.send(p.outbox, p.bytes, ncclInt8, p.rank, communicator_, gpu::stream()));
    for (const Parcel& p : incoming)
      n.check(n.receive(p.inbox, p.bytes, ncclInt8, p.rank, communicator_, gpu::stream()));
    n.check(n.end_group());
  }

  // A few sums travel with their replicas, which costs less than two more launches.
  void sum(std::int64_t* slots, int count) override {
    constexpr int few = 4;
    if (count <= few) return add_up(slots, count * exact::words_per_slot);
    const int words = count * exact::words_per_sum;
    launch(MoveSumWords{slots, packed_.data<std::int64_t>(), true}, words);
    add_up(packed_.data<std::int64_t>(), words);
    launch(MoveSumWords{slots, packed_.data<std::int64_t>(), false}, words);
  }

  void gather(std::byte* all, const std::byte* mine, std::size_t bytes) override {
    if (!begin(gather_leaf())) return;
    nccl().check(nccl().all_gather(mine, all, bytes, ncclInt8, communicator_, gpu::stream()));
  }

  // The kernels end at once, but the call returns only when their graphs are gone.
  void abandon() override {
    if (abandoned_.exchange(true)) return;
    std::thread([communicator = communicator_] {
      use_backend_on_this_thread();
      nccl().disconnect(communicator);
    }).detach();
  }

 private:
  bool begin(int leaf) const {
    if (!gpu::on_side_stream()) gpu::charge_to(leaf);
    return !abandoned_;
  }

  void add_up(std::int64_t* words, int count) const {
    if (!begin(sum_leaf())) return;
    nccl().check(nccl().all_reduce(words, words, count, ncclInt64, ncclSum, communicator_, gpu::stream()));
  }

  ncclComm_t communicator_;
  std::atomic<bool> abandoned_ = false;
  Buffer packed_{most_sum_bytes};
};

}  // namespace

std::shared_ptr<Carrier> nccl_carrier(double seconds_to_connect) {
  // Every solve records a graph, and NCCL would register the buffers anew for each.
  ::setenv("NCCL_GRAPH_REGISTER", "0", 0);
  ncclUniqueId id{};
  ranks::together([&] {
    const Nccl& loaded = nccl();
    if (ranks::is_first()) loaded.check(loaded.unique_id(&id));
  });
  id = ranks::broadcast_value(id);
  std::shared_ptr<Carrier> carrier;
  ranks::together([&] { carrier = std::make_shared<NcclCarrier>(connect_within(seconds_to_connect, id)); });
  return carrier;
}

}  // namespace trefoil

#endif
