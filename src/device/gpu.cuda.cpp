#include "device/gpu.h"

#include <fmt/core.h>
#include <nvtx3/nvToolsExt.h>

#include <bit>
#include <cstring>
#include <limits>
#include <memory>
#include <utility>

#include "base/errors.h"
#include "base/pulse.h"
#include "device/cuda_support.h"
#include "profile/tree.h"

namespace trefoil::gpu {
namespace {

using profile::SlotTotal;

// Scalars come back through mapped host memory, which spares the copy engine's latency.
constexpr std::size_t mailbox_bytes = 16384;

struct Device {
  int ordinal = 0;
  cudaStream_t main = nullptr;
  cudaStream_t side = nullptr;
  cudaEvent_t event = nullptr;
  cudaMemPool_t pool = nullptr;
  bool on_side = false;
  bool recording = false;
  bool reads_host_memory = false;
  unsigned long long* slots = nullptr;
  int open_slot = -1;
  std::uint32_t* mailbox = nullptr;
};

Device device;

void close_interval() {
  if (device.open_slot >= 0 && !device.on_side) launch_stamp(next_stamp(-1), nullptr, nullptr, 0);
}

void wait_for(cudaStream_t waiting, cudaStream_t awaited) {
  check(cudaEventRecord(device.event, awaited), "recording an event");
  check(cudaStreamWaitEvent(waiting, device.event), "waiting for an event");
}

void drain_stream(const char* what) {
  const pulse::Waiting waiting(pulse::Awaited::device);
  check(cudaStreamSynchronize(stream()), what);
}

void transfer(void* to, const void* from, std::size_t bytes, profile::Category category) {
  synchronise();
  const double start = profile::now();
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying");
  drain_stream("copying");
  profile::add_transfer(category, bytes, profile::now() - start);
}

// The pool never shrinks, so what the device holds now is its peak.
std::int64_t peak_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "reading the free memory");
  return static_cast<std::int64_t>(total - free);
}

std::vector<SlotTotal> slot_totals(int count) {
  synchronise();
  std::vector<SlotTotal> totals(count);
  check(cudaMemcpy(totals.data(), device.slots, count * sizeof(SlotTotal), cudaMemcpyDeviceToHost),
        "copying");
  return totals;
}

// It fails if the build has no code for this device, which is the usual mistake.
void run_first_kernel(const cudaDeviceProp& properties) {
  try {
    launch_stamp(next_stamp(-1), nullptr, nullptr, 0);
    synchronise();
  } catch (const DeviceError& error) {
    const int architecture = 10 * properties.major + properties.minor;
    const std::string advice =
        architecture < 80 ? "trefoil needs 8.0 or later"
                          : fmt::format("it needs a build with -DCMAKE_CUDA_ARCHITECTURES={}", architecture);
    throw DeviceError(
        fmt::format("{}. The {} has compute capability {}.{}: {}. --backend cpu does without it",
                    error.what(), properties.name, properties.major, properties.minor, advice));
  }
}

}  // namespace

void check(cudaError_t status, const char* what) {
  if (status != cudaSuccess) throw DeviceError(fmt::format("CUDA, {}: {}", what, cudaGetErrorString(status)));
}

cudaStream_t stream() { return device.on_side ? device.side : device.main; }

std::vector<DeviceId> visible_devices(std::string& reason) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  reason = cudaGetErrorString(status);
  std::vector<DeviceId> ids;
  for (int index = 0; status == cudaSuccess && index < count; ++index) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "reading the device's properties");
    ids.push_back(std::bit_cast<DeviceId>(properties.uuid));
  }
  return ids;
}

std::string open(int index) {
  check(cudaSetDevice(index), "choosing the device");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "reading the device's properties");
  if (device.main != nullptr) return properties.name;
  device.ordinal = index;
  device.reads_host_memory = properties.pageableMemoryAccessUsesHostPageTables != 0;

  int least = 0;
  int greatest = 0;
  check(cudaDeviceGetStreamPriorityRange(&least, &greatest), "reading stream priorities");
  check(cudaStreamCreateWithPriority(&device.main, cudaStreamNonBlocking, least), "making a stream");
  check(cudaStreamCreateWithPriority(&device.side, cudaStreamNonBlocking, greatest), "making a stream");
  check(cudaEventCreateWithFlags(&device.event, cudaEventDisableTiming), "making an event");

  check(cudaDeviceGetDefaultMemPool(&device.pool, index), "finding the memory pool");
  auto keep_all = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(device.pool, cudaMemPoolAttrReleaseThreshold, &keep_all), "setting the pool");
  check(cudaMallocHost(reinterpret_cast<void**>(&device.mailbox), mailbox_bytes), "pinning memory");
  const std::size_t slot_bytes = profile::max_nodes * sizeof(SlotTotal);
  check(cudaMalloc(reinterpret_cast<void**>(&device.slots), slot_bytes), "allocating");
  clear(device.slots, slot_bytes);
  run_first_kernel(properties);
  static constexpr profile::Device for_profile{synchronise, push_range, pop_range, slot_totals, peak_memory};
  profile::watch(for_profile);
  return properties.name;
}

// A device that has failed is reported by the main thread.
void use_on_this_thread() noexcept { cudaSetDevice(device.ordinal); }

std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "reading the free memory");
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  check(cudaMemPoolGetAttribute(device.pool, cudaMemPoolAttrReservedMemCurrent, &reserved),
        "reading the pool");
  check(cudaMemPoolGetAttribute(device.pool, cudaMemPoolAttrUsedMemCurrent, &used), "reading the pool");
  return free + reserved - used;
}

void* allocate(std::size_t bytes) {
  void* data = nullptr;
  const cudaError_t status = cudaMallocAsync(&data, bytes, device.main);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "allocating");
  return data;
}

void release(void* data) noexcept { cudaFreeAsync(data, device.main); }

void clear(void* data, std::size_t bytes) { check(cudaMemsetAsync(data, 0, bytes, stream()), "clearing"); }

void copy(void* to, const void* from, std::size_t bytes) {
  static const std::string name = "copy";
  charge_to(profile::leaf(name, profile::Category::compute));
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()), "copying");
}

void upload(void* to, const void* host, std::size_t bytes) {
  if (bytes > mailbox_bytes) return transfer(to, host, bytes, profile::Category::upload);
  check(cudaMemcpyAsync(to, host, bytes, cudaMemcpyHostToDevice, stream()), "copying");
  // The call has staged the pageable memory, unless the device can read it in place, as Grace Hopper can.
  if (device.reads_host_memory) synchronise();
  profile::add_transfer(profile::Category::upload, bytes, 0);
}

void download(void* host, const void* from, std::size_t bytes) {
  if (bytes > mailbox_bytes || bytes % 4 != 0)
    return transfer(host, from, bytes, profile::Category::download);
  launch_stamp(next_stamp(-1), device.mailbox, static_cast<const std::uint32_t*>(from),
               static_cast<int>(bytes / 4));
  profile::add_wait();
  drain_stream("running kernels");
  std::memcpy(host, device.mailbox, bytes);
  profile::add_transfer(profile::Category::download, bytes, 0);
}

void synchronise() {
  close_interval();
  profile::add_wait();
  drain_stream("running kernels");
}

void fork() { wait_for(device.side, device.main); }
void use_side_stream(bool side) noexcept { device.on_side = side; }
bool on_side_stream() { return device.on_side; }
void join() { wait_for(device.main, device.side); }

std::function<void()> record(const std::function<void()>& body) {
  close_interval();
  check(cudaStreamBeginCapture(device.main, cudaStreamCaptureModeThreadLocal), "recording a graph");
  cudaGraph_t graph = nullptr;
  device.recording = true;
  try {
    body();
    close_interval();
  } catch (...) {
    device.recording = device.on_side = false;
    device.open_slot = -1;
    if (cudaStreamEndCapture(device.main, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  device.recording = false;
  check(cudaStreamEndCapture(device.main, &graph), "recording a graph");
  cudaGraphExec_t executable = nullptr;
  const cudaError_t status =
      cudaGraphInstantiateWithFlags(&executable, graph, cudaGraphInstantiateFlagUseNodePriority);
  cudaGraphDestroy(graph);
  check(status, "making a graph");
  return [owned = std::shared_ptr<CUgraphExec_st>(executable, cudaGraphExecDestroy)] {
    close_interval();
    check(cudaGraphLaunch(owned.get(), device.main), "launching a graph");
  };
}

bool is_recording() { return device.recording; }

// Work on the side stream is hidden behind that on the main one, so it is counted but not timed.
Stamp next_stamp(int slot) {
  if (device.on_side) return {device.slots, -1, -1, slot};
  return {device.slots, std::exchange(device.open_slot, slot), slot, slot};
}

void charge_to(int slot) { launch_stamp(next_stamp(slot), nullptr, nullptr, 0); }

void push_range(const char* name) { nvtxRangePushA(name); }
void pop_range() { nvtxRangePop(); }

}  // namespace trefoil::gpu
