// The profile of a job: a tree of named scopes, with kernels and transfers as leaves.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace trefoil::profile {

// What a node's own time (its time less its children's) counts as.
enum class Category { unaccounted, compute, upload, download, communication, setup, io };
constexpr int category_count = 7;
std::string_view name(Category category);

// Times its lifetime under the enclosing scope, and is an NVTX range. It waits for the device at both ends,
// so that launched work is charged to it. Main thread only.
class Scope {
 public:
  explicit Scope(std::string_view name, Category category = Category::unaccounted);
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // Waits for the device.
  double seconds() const;

 private:
  int parent_;
  double start_ = 0;
};

struct Entry {
  std::string name;
  int depth;
  std::int64_t calls;
  double seconds;
  std::int64_t transferred_bytes;
  double bytes_per_call = 0;  // as a kernel declares them
  double flops_per_call = 0;
  std::int64_t host_waits = 0;  // for the device, with those of the scopes below
};

struct Report {
  std::vector<Entry> tree;  // depth first; the first entry is the whole job
  std::array<double, category_count> totals;
  std::int64_t uploaded_bytes;
  std::int64_t downloaded_bytes;
  std::int64_t largest_transfer_bytes;  // outside set-up and I/O scopes
  std::int64_t peak_device_bytes;
  std::int64_t peak_host_bytes;
};

// The buffers for the lattice's halos, which are no Buffer but count in the peak of the fields.
void note_halo_bytes(std::int64_t bytes);

// This rank's profile so far.
Report report();
// Leaves out the lines of the tree that took less than `least_percent` of the job.
std::string format(const Report& report, double least_percent);

// Seconds on a monotonic clock.
double now();

}  // namespace trefoil::profile
