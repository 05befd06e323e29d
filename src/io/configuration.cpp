#include "io/configuration.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "base/errors.h"
#include "base/log.h"
#include "communication/ranks.h"
#include "io/block.h"
#include "io/file.h"

namespace trefoil {
namespace {

// The part of `links` that a chunk of stored bytes stands for.
template <class Real>
std::span<Real> sites_of(std::span<Real> links, std::int64_t first_site, std::span<const std::byte> bytes,
                         const Storage& storage) {
  return links.subspan(first_site * reals_per_site,
                       std::ssize(bytes) / storage.site_bytes() * reals_per_site);
}

Checksum joined_over_ranks(const IoGroup& group, Format format, const Checksum& mine) {
  if (format != Format::nersc) return group.combine(mine);
  // Not on the group's communicator, but only our own format is read in the background.
  std::int64_t sum = mine.a;
  ranks::sum(std::span(&sum, 1));
  return {static_cast<std::uint32_t>(sum)};
}

// Each rank reads a stretch of the file, whatever the process grid, so this is a check on MPI-IO as well.
Checksum checksum_on_disk(const IoGroup& group, const std::filesystem::path& path,
                          const FieldHeader& header) {
  Checksum checksum;
  group.on_each([&] {
    const File file(path, File::Mode::read);
    const std::int64_t site_bytes = header.storage.site_bytes();
    const std::int64_t share = (volume(header.size) + ranks::count() - 1) / ranks::count();
    const std::int64_t end = std::min(volume(header.size), share * (ranks::rank() + 1));
    std::vector<std::byte> bytes;
    for (std::int64_t first = share * ranks::rank(); first < end; first += sites_at_a_time) {
      bytes.resize(std::min(end - first, sites_at_a_time) * site_bytes);
      file.read(header.payload_offset + first * site_bytes, bytes);
      checksum = joined(header.format, checksum,
                        checksum_of(header.format, bytes, header.storage, {header.size}, first));
    }
  });
  return joined_over_ranks(group, header.format, checksum);
}

// For a file that has the sites of the lattice, in ILDG's order.
Checksum read_together(const IoGroup& group, const std::filesystem::path& path, const FieldHeader& header,
                       const Partition& partition, std::span<double> links) {
  Checksum checksum;
  group.read({path, header.payload_offset, header.storage.site_bytes(), partition},
             [&](std::int64_t first, std::span<std::byte> bytes) {
               checksum = joined(header.format, checksum,
                                 checksum_of(header.format, bytes, header.storage, partition, first));
               decode_links(bytes, header.storage, sites_of(links, first, bytes, header.storage));
             });
  return joined_over_ranks(group, header.format, checksum);
}

Checksum read_apart(const IoGroup& group, const std::filesystem::path& path, const FieldHeader& header,
                    const Partition& partition, std::span<double> links) {
  group.on_each([&] { read_block(File(path, File::Mode::read), header, partition, links); });
  return header.checksum ? checksum_on_disk(group, path, header) : Checksum{};
}

void check_extents(const std::filesystem::path& path, const Extents& stored, const Extents& wanted,
                   bool tile) {
  bool divides = true;
  for (int mu = 0; mu < 4; ++mu) divides = divides && wanted[mu] % stored[mu] == 0;
  if (stored == wanted || (tile && divides)) return;
  throw IoError(fmt::format("{} has the wrong extents: {}, which {} the lattice, {}", path.string(),
                            size_text(stored), tile ? "does not divide" : "is not", size_text(wanted)));
}

}  // namespace

FieldHeader read_header(const IoGroup& group, const std::filesystem::path& path,
                        const std::optional<Extents>& size) {
  FieldHeader header;
  group.on_each([&] { header = read_header(path, size); });
  return header;
}

FieldHeader read_ildg_header(const IoGroup& group, const std::filesystem::path& path) {
  FieldHeader header;
  group.on_each([&] { header = read_ildg_header(path); });
  return header;
}

FieldHeader read_configuration(const IoGroup& group, const std::filesystem::path& path,
                               const Partition& partition, std::span<double> links, bool tile) {
  FieldHeader header = read_header(group, path, partition.global);
  check_extents(path, header.size, partition.global, tile);
  for (const std::string& warning : header.warnings) log::warning("{}", warning);
  const bool is_openqcd = header.format == Format::openqcd;
  const auto read = header.size == partition.global && !is_openqcd ? read_together : read_apart;
  verify_checksum(path, header, read(group, path, header, partition, links));
  if (!header.checksum && !is_openqcd) log::warning("{} has no checksum to verify", path.string());
  verify_su3(path, group.max(distance_from_su3(links)));
  return header;
}

void write_configuration(const IoGroup& group, const std::filesystem::path& path, const Partition& partition,
                         std::span<const double> links, int precision, const Labels& labels,
                         const std::function<void()>& before_rename) {
  const Storage storage{precision};
  const std::filesystem::path temporary = Draft::name_for(path);
  const std::string prologue = ildg_prologue(partition.global, storage, labels);
  // The first rank's labels are the ones written.
  const double length = ranks::is_first() ? static_cast<double>(prologue.size()) : 0;
  const auto offset = static_cast<std::int64_t>(group.max(length));
  const std::int64_t end = offset + volume(partition.global) * storage.site_bytes();
  std::optional<Draft> draft;
  group.on_first([&] {
    draft.emplace(path);
    const File file(temporary, File::Mode::create);
    file.reserve(end);
    file.write(0, prologue);
  });

  Checksum checksum;
  group.write({temporary, offset, storage.site_bytes(), partition}, [&](std::int64_t first,
                                                                        std::span<std::byte> bytes) {
    encode_links(sites_of(links, first, bytes, storage), storage, bytes);
    checksum = joined(Format::ildg, checksum, checksum_of(Format::ildg, bytes, storage, partition, first));
  });
  checksum = group.combine(checksum);
  group.on_first([&] {
    const File file(temporary, File::Mode::update);
    file.write(end, ildg_epilogue(checksum, labels));
    file.sync();
  });

  const FieldHeader written = read_ildg_header(group, temporary);
  if (written.checksum != checksum) damaged(temporary, "it does not have the checksum that was written");
  verify_checksum(temporary, written, checksum_on_disk(group, temporary, written));
  group.on_first([&] {
    if (before_rename) before_rename();
    if (draft) draft->publish();
  });
}

bool stores_links(const IoGroup& group, const std::filesystem::path& path, const Partition& partition,
                  std::span<const double> links) {
  try {
    const FieldHeader header = read_ildg_header(group, path);
    if (header.size != partition.global || header.storage.rows != 3) return false;
    bool differs = false;
    std::vector<std::byte> ours;
    group.read({path, header.payload_offset, header.storage.site_bytes(), partition},
               [&](std::int64_t first, std::span<std::byte> bytes) {
                 ours.resize(bytes.size());
                 encode_links(sites_of(links, first, bytes, header.storage), header.storage, ours);
                 differs = differs || !std::ranges::equal(ours, bytes);
               });
    return group.max(differs ? 1 : 0) == 0;
  } catch (const SystemError&) {
    throw;
  } catch (const IoError&) {
    return false;
  }
}

}  // namespace trefoil
