#include "io/io_group.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <optional>
#include <vector>

#include "base/errors.h"
#include "base/pulse.h"
#include "communication/ranks.h"
#include "device/backend.h"
#include "io/file.h"

#if TREFOIL_MPI
#include <mpi.h>
#endif

namespace trefoil {
namespace {

void for_each_chunk(const IoGroup::Layout& layout, const IoGroup::Chunk& visit) {
  const std::int64_t sites = volume(layout.partition.local());
  std::vector<std::byte> buffer(std::min(sites, IoGroup::chunk_sites) * layout.site_bytes);
  for (std::int64_t first = 0; first < sites; first += IoGroup::chunk_sites) {
    visit(first, std::span(buffer).first(std::min(sites - first, IoGroup::chunk_sites) * layout.site_bytes));
  }
}

void transfer_alone(const IoGroup::Layout& layout, bool writing, const IoGroup::Chunk& chunk) {
  const File file(layout.path, writing ? File::Mode::update : File::Mode::read);
  for_each_chunk(layout, [&](std::int64_t first, std::span<std::byte> bytes) {
    const std::int64_t offset = layout.offset + first * layout.site_bytes;
    if (!writing) file.read(offset, bytes);
    chunk(first, bytes);
    if (writing) file.write(offset, bytes);
  });
}

#if TREFOIL_MPI

// All MPI calls of a group get their communicator here, on whichever thread they are made.
MPI_Comm on_this_thread(int communicator) {
  use_backend_on_this_thread();
  return MPI_Comm_f2c(communicator);
}

// An open file through which each rank sees its own block. Its errors are thrown on all ranks.
class BlockView {
 public:
  BlockView(const IoGroup& group, MPI_Comm communicator, const IoGroup::Layout& layout, bool writing)
      : group_(group), path_(layout.path), writing_(writing) {
    // By the folder's descriptor, since MPI-IO may take what precedes a colon for a file system's name.
    group.on_each([&] { folder_.emplace(folder_of(path_), File::Mode::name); });
    const std::filesystem::path name = folder_->link() / path_.filename();
    checked([&] {
      return MPI_File_open(communicator, name.c_str(), writing ? MPI_MODE_WRONLY : MPI_MODE_RDONLY,
                           MPI_INFO_NULL, &file_);
    });
  }

  void select(const IoGroup::Layout& layout) const {
    const Partition& partition = layout.partition;
    MPI_Datatype site{};
    MPI_Datatype block{};
    MPI_Type_contiguous(static_cast<int>(layout.site_bytes), MPI_BYTE, &site);
    MPI_Type_create_subarray(4, partition.global.data(), partition.local().data(), partition.origin().data(),
                             MPI_ORDER_FORTRAN, site, &block);
    MPI_Type_commit(&block);
    checked(
        [&] { return MPI_File_set_view(file_, layout.offset, MPI_BYTE, block, "native", MPI_INFO_NULL); });
    MPI_Type_free(&block);
    MPI_Type_free(&site);
  }

  void transfer(std::int64_t offset, std::span<std::byte> bytes) const {
    const int count = static_cast<int>(bytes.size());
    checked([&] {
      return writing_ ? MPI_File_write_at_all(file_, offset, bytes.data(), count, MPI_BYTE, MPI_STATUS_IGNORE)
                      : MPI_File_read_at_all(file_, offset, bytes.data(), count, MPI_BYTE, MPI_STATUS_IGNORE);
    });
  }
  void sync() const {
    checked([&] { return MPI_File_sync(file_); });
  }
  // Not left to the destructor, as it is collective.
  void close() {
    const pulse::Waiting waiting(pulse::Awaited::files);
    MPI_File_close(&file_);
  }

 private:
  void checked(const std::function<int()>& call) const {
    group_.on_each([&] {
      const pulse::Waiting waiting(pulse::Awaited::files);
      const int status = call();
      if (status == MPI_SUCCESS) return;
      std::array<char, MPI_MAX_ERROR_STRING> cause{};
      int length = 0;
      MPI_Error_string(status, cause.data(), &length);
      const bool has_colon = path_.filename().string().find(':') != std::string::npos;
      throw SystemError(
          fmt::format("cannot {} {}: {}{}", writing_ ? "write" : "read", path_.string(), cause.data(),
                      has_colon ? " (MPI-IO may take what precedes a colon for a file system's name)" : ""));
    });
  }

  const IoGroup& group_;
  std::filesystem::path path_;
  std::optional<File> folder_;
  bool writing_;
  MPI_File file_{};
};

#endif

}  // namespace

bool IoGroup::works_in_background() { return ranks::threads_may_communicate(); }

void IoGroup::on_first(const std::function<void()>& work) const {
  on_each([&] {
    if (ranks::is_first()) work();
  });
}

bool IoGroup::exists(const std::filesystem::path& path) const {
  bool found = false;
  on_first([&] { found = file_exists(path); });
  return max(found ? 1 : 0) > 0;
}

void IoGroup::read(const Layout& layout, const Chunk& take) const { transfer(layout, false, take); }
void IoGroup::write(const Layout& layout, const Chunk& give) const { transfer(layout, true, give); }

#if TREFOIL_MPI

IoGroup::IoGroup() {
  if (ranks::count() == 1) return;
  // Open MPI's shared file pointers, which we do not use, take a semaphore that outlives a killed job.
  ::setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", 0);
  MPI_Comm communicator{};
  const pulse::Waiting waiting(pulse::Awaited::ranks);
  MPI_Comm_dup(MPI_COMM_WORLD, &communicator);
  communicator_ = MPI_Comm_c2f(communicator);
}

// Freeing is collective, and an error may be this rank's alone.
IoGroup::~IoGroup() {
  if (ranks::count() == 1 || std::uncaught_exceptions() > 0) return;
  MPI_Comm communicator = on_this_thread(communicator_);
  const pulse::Waiting waiting(pulse::Awaited::ranks);
  MPI_Comm_free(&communicator);
}

void IoGroup::on_each(const std::function<void()>& work) const {
  if (ranks::count() == 1) {
    work();
    return;
  }
  int failed_rank = ranks::count();
  std::array<int, 3> facts{static_cast<int>(ExitCode::failure), 0, 0};
  auto& [code, length, is_damage] = facts;
  std::string message;
  try {
    work();
  } catch (const std::exception& failure) {
    failed_rank = ranks::rank();
    message = failure.what();
    length = static_cast<int>(message.size());
    if (const auto* error = dynamic_cast<const Error*>(&failure)) code = static_cast<int>(error->code());
    is_damage = dynamic_cast<const IoError*>(&failure) && !dynamic_cast<const SystemError*>(&failure);
  }
  MPI_Comm communicator = on_this_thread(communicator_);
  const pulse::Waiting waiting(pulse::Awaited::ranks);
  MPI_Allreduce(MPI_IN_PLACE, &failed_rank, 1, MPI_INT, MPI_MIN, communicator);
  if (failed_rank == ranks::count()) return;
  MPI_Bcast(facts.data(), 3, MPI_INT, failed_rank, communicator);
  message.resize(length);
  MPI_Bcast(message.data(), length, MPI_CHAR, failed_rank, communicator);
  if (is_damage != 0) throw IoError(message);
  if (static_cast<ExitCode>(code) == ExitCode::failure) throw SystemError(message);
  throw Error(static_cast<ExitCode>(code), message);
}

Checksum IoGroup::combine(Checksum mine) const {
  if (ranks::count() > 1) {
    const pulse::Waiting waiting(pulse::Awaited::ranks);
    MPI_Allreduce(MPI_IN_PLACE, &mine, 2, MPI_UINT32_T, MPI_BXOR, on_this_thread(communicator_));
  }
  return mine;
}

double IoGroup::max(double mine) const {
  if (ranks::count() > 1) {
    const pulse::Waiting waiting(pulse::Awaited::ranks);
    MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_DOUBLE, MPI_MAX, on_this_thread(communicator_));
  }
  return mine;
}

void IoGroup::transfer(const Layout& layout, bool writing, const Chunk& chunk) const {
  if (ranks::count() == 1) {
    transfer_alone(layout, writing, chunk);
    return;
  }
  BlockView view(*this, on_this_thread(communicator_), layout, writing);
  try {
    view.select(layout);
    for_each_chunk(layout, [&](std::int64_t first, std::span<std::byte> bytes) {
      if (!writing) view.transfer(first * layout.site_bytes, bytes);
      on_each([&] { chunk(first, bytes); });
      if (writing) view.transfer(first * layout.site_bytes, bytes);
    });
    if (writing) view.sync();
  } catch (const Error&) {  // from on_each, so all ranks are here
    view.close();
    throw;
  }
  view.close();
}

#else

IoGroup::IoGroup() = default;
IoGroup::~IoGroup() = default;
void IoGroup::on_each(const std::function<void()>& work) const { work(); }
Checksum IoGroup::combine(Checksum mine) const { return mine; }
double IoGroup::max(double mine) const { return mine; }
void IoGroup::transfer(const Layout& layout, bool writing, const Chunk& chunk) const {
  transfer_alone(layout, writing, chunk);
}

#endif

}  // namespace trefoil
