#include "io/configuration.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "base/errors.h"
#include "base/log.h"
#include "communication/ranks.h"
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

// Each rank reads a stretch of the file, whatever the process grid, so this is a check on MPI-IO as well.
Checksum checksum_on_disk(const IoGroup& group, const std::filesystem::path& path, const IldgHeader& header) {
  Checksum checksum;
  group.on_each([&] {
    const File file(path, File::Mode::read);
    const std::int64_t site_bytes = header.storage.site_bytes();
    const std::int64_t share = (volume(header.size) + ranks::count() - 1) / ranks::count();
    const std::int64_t end = std::min(volume(header.size), share * (ranks::rank() + 1));
    std::vector<std::byte> bytes;
    for (std::int64_t first = share * ranks::rank(); first < end; first += IoGroup::chunk_sites) {
      bytes.resize(std::min(end - first, IoGroup::chunk_sites) * site_bytes);
      file.read(header.payload_offset + first * site_bytes, bytes);
      checksum ^= scidac_checksum(bytes, header.storage, Partition{header.size}, first);
    }
  });
  return group.combine(checksum);
}

Checksum read_block(const IoGroup& group, const std::filesystem::path& path, const IldgHeader& header,
                    const Partition& partition, std::span<double> links) {
  Checksum checksum;
  group.read({path, header.payload_offset, header.storage.site_bytes(), partition},
             [&](std::int64_t first, std::span<std::byte> bytes) {
               checksum ^= scidac_checksum(bytes, header.storage, partition, first);
               decode_links(bytes, header.storage, sites_of(links, first, bytes, header.storage));
             });
  return group.combine(checksum);
}

Checksum read_tiled(const IoGroup& group, const std::filesystem::path& path, const IldgHeader& header,
                    const Partition& partition, std::span<double> links) {
  group.on_each([&] {
    const File file(path, File::Mode::read);
    const Extents local = partition.local();
    const std::int64_t site_bytes = header.storage.site_bytes();
    std::vector<std::byte> bytes;
    for (std::int64_t site = 0; site < volume(local); site += std::ssize(bytes) / site_bytes) {
      Extents x = coordinates(file_position(partition, site), partition.global);
      for (int mu = 0; mu < 4; ++mu) x[mu] %= header.size[mu];
      // Up to the end of the row in x, of the block or of the tile.
      bytes.resize(std::min<std::int64_t>(local[0] - site % local[0], header.size[0] - x[0]) * site_bytes);
      file.read(header.payload_offset + lexicographic(x, header.size) * site_bytes, bytes);
      decode_links(bytes, header.storage, sites_of(links, site, bytes, header.storage));
    }
  });
  return checksum_on_disk(group, path, header);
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

IldgHeader read_ildg_header(const IoGroup& group, const std::filesystem::path& path) {
  IldgHeader header;
  group.on_each([&] { header = read_ildg_header(path); });
  return header;
}

IldgHeader read_configuration(const IoGroup& group, const std::filesystem::path& path,
                              const Partition& partition, std::span<double> links, bool tile) {
  IldgHeader header = read_ildg_header(group, path);
  check_extents(path, header.size, partition.global, tile);
  const auto read = header.size == partition.global ? read_block : read_tiled;
  const Checksum found = read(group, path, header, partition, links);
  if (header.checksum) {
    verify_checksum(path, *header.checksum, found);
  } else {
    log::warning("{} has no checksum to verify", path.string());
  }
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
  group.write({temporary, offset, storage.site_bytes(), partition},
              [&](std::int64_t first, std::span<std::byte> bytes) {
                encode_links(sites_of(links, first, bytes, storage), precision, bytes);
                checksum ^= scidac_checksum(bytes, storage, partition, first);
              });
  checksum = group.combine(checksum);
  group.on_first([&] {
    const File file(temporary, File::Mode::update);
    file.write(end, ildg_epilogue(checksum, labels));
    file.sync();
  });

  const IldgHeader written = read_ildg_header(group, temporary);
  verify_checksum(temporary, checksum, checksum_on_disk(group, temporary, written));
  verify_checksum(temporary, written.checksum.value_or(Checksum{}), checksum);
  group.on_first([&] {
    if (before_rename) before_rename();
    if (draft) draft->publish();
  });
}

bool stores_links(const IoGroup& group, const std::filesystem::path& path, const Partition& partition,
                  std::span<const double> links) {
  try {
    const IldgHeader header = read_ildg_header(group, path);
    if (header.size != partition.global || header.storage.rows != 3) return false;
    bool differs = false;
    std::vector<std::byte> ours;
    group.read({path, header.payload_offset, header.storage.site_bytes(), partition},
               [&](std::int64_t first, std::span<std::byte> bytes) {
                 ours.resize(bytes.size());
                 encode_links(sites_of(links, first, bytes, header.storage), header.storage.precision, ours);
                 differs = differs || !std::ranges::equal(ours, bytes);
               });
    return group.max(differs ? 1 : 0) == 0;
  } catch (const IoError&) {
    return false;
  }
}

}  // namespace trefoil
