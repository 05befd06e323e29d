// The ranks of a job as they read and write together. A group has its own communicator, so that one thread
// may use it while another computes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>

#include "io/payload.h"

namespace trefoil {

// Every member function is collective.
class IoGroup {
 public:
  IoGroup();
  ~IoGroup();
  IoGroup(const IoGroup&) = delete;
  IoGroup& operator=(const IoGroup&) = delete;

  // Whether MPI allows calls from a second thread.
  static bool works_in_background();

  // If `work` throws on any rank, all throw the error of the lowest such rank.
  void on_each(const std::function<void()>& work) const;
  void on_first(const std::function<void()>& work) const;

  // As the first rank sees it.
  bool exists(const std::filesystem::path& path) const;

  Checksum combine(Checksum mine) const;
  double max(double mine) const;

  // Where the sites of a lattice lie in a file.
  struct Layout {
    std::filesystem::path path;
    std::int64_t offset;
    std::int64_t site_bytes;
    Partition partition;
  };
  // Takes or gives the bytes of consecutive sites of this rank's block.
  using Chunk = std::function<void(std::int64_t first_site, std::span<std::byte> bytes)>;
  static constexpr std::int64_t chunk_sites = 1 << 15;

  // Each rank's block, a chunk at a time, through collective MPI-IO. The file to write must exist.
  void read(const Layout& layout, const Chunk& take) const;
  void write(const Layout& layout, const Chunk& give) const;

 private:
  void transfer(const Layout& layout, bool writing, const Chunk& chunk) const;

  [[maybe_unused]] int communicator_ = 0;  // the Fortran handle, which needs no header
};

}  // namespace trefoil
