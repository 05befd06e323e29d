#include "io/conversion.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <vector>

#include "base/errors.h"
#include "io/file.h"
#include "io/ildg.h"
#include "io/nersc.h"
#include "io/openqcd.h"
#include "io/words.h"

namespace trefoil {
namespace {

void refuse_to_overwrite(const std::filesystem::path& target) {
  if (!std::filesystem::exists(std::filesystem::symlink_status(target))) return;
  throw InputError(fmt::format("{} exists, and is left alone: name a new file", target.string()));
}

Storage new_storage(const FieldHeader& source, const Conversion& conversion) {
  const int precision = conversion.precision.value_or(source.storage.precision);
  if (precision != 32 && precision != 64) throw InputError("the precision must be 32 or 64");
  if (conversion.format != Format::openqcd) return {precision};
  if (conversion.precision == 32) throw InputError("openQCD's format has only 64 bits");
  if (std::ranges::any_of(source.size, [](int n) { return n % 2 != 0; })) {
    throw InputError(fmt::format("openQCD's format needs even extents, not {}", size_text(source.size)));
  }
  return openqcd_storage;
}

Labels new_labels(Labels labels, const Storage& storage, const Conversion& conversion) {
  if (const auto& name = conversion.logical_file_name) {
    if (trimmed(on_one_line(*name)) != *name || name->empty()) {
      throw InputError("a logical file name is one line of text, such as lfn://etmc/cA211.53.24/a/conf.0008");
    }
    labels.logical_file_name = *name;
  }
  // A chain cannot go on from rounded links.
  if (labels.provenance && storage.precision != 64) labels.provenance->generator_state.clear();
  return labels;
}

// Calls take(first site, bytes) for each piece of a time slice, as `storage` holds it in ILDG's order.
template <class Take>
void in_encoded_pieces(std::span<const double> slice, const Storage& storage, Take take) {
  const std::int64_t sites = std::ssize(slice) / reals_per_site;
  std::vector<std::byte> bytes;
  for (std::int64_t first = 0; first < sites; first += sites_at_a_time) {
    const std::int64_t count = std::min(sites - first, sites_at_a_time);
    bytes.resize(count * storage.site_bytes());
    encode_links(slice.subspan(first * reals_per_site, count * reals_per_site), storage, bytes);
    take(first, std::span<const std::byte>(bytes));
  }
}

// Two fields have the same fingerprint if their links, rounded to the precision, are the same.
class Fingerprint {
 public:
  explicit Fingerprint(int precision) : storage_{precision} {}
  void add(std::span<const double> slice) {
    in_encoded_pieces(slice, storage_, [this](std::int64_t, std::span<const std::byte> bytes) {
      crc_ = crc32_z(crc_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    });
  }
  uLong value() const { return crc_; }

 private:
  Storage storage_;
  uLong crc_ = 0;
};

// The header depends on the links, but its length does not. So it is written last.
class NewFile {
 public:
  NewFile(const std::filesystem::path& path, FieldHeader header)
      : file_(path, File::Mode::create), header_(std::move(header)) {
    header_.payload_offset = std::ssize(prologue(0, 0));
    file_.reserve(end_of_links());
  }

  void write_slice(int t, std::span<const double> before, std::span<const double> slice) {
    if (header_.format == Format::openqcd) return write_openqcd_slice(file_, header_, t, before, slice);
    in_encoded_pieces(slice, header_.storage, [&](std::int64_t first, std::span<const std::byte> bytes) {
      const std::int64_t place = lexicographic({0, 0, 0, t}, header_.size) + first;
      file_.write(header_.payload_offset + place * header_.storage.site_bytes(), bytes);
      checksum_ = joined(header_.format, checksum_,
                         checksum_of(header_.format, bytes, header_.storage, {header_.size}, place));
    });
  }

  void finish(const Inspection& source, const std::string& more_records) const {
    file_.write(0, prologue(source.plaquette, source.link_trace));
    if (header_.format == Format::ildg) {
      file_.write(end_of_links(), ildg_epilogue(checksum_, header_.labels) + more_records);
    }
    file_.sync();
  }

 private:
  std::int64_t end_of_links() const { return header_.payload_offset + header_.payload_bytes(); }

  std::string prologue(double plaquette, double link_trace) const {
    if (header_.format == Format::openqcd) return openqcd_header(header_.size, plaquette);
    FieldHeader whole = header_;
    whole.plaquette = plaquette;
    whole.checksum = checksum_;
    if (header_.format == Format::nersc) return nersc_header(whole, link_trace);
    Labels& labels = whole.labels;
    if (labels.xlf_info.empty()) labels.xlf_info = short_xlf_info(labels.origin, plaquette);
    return ildg_prologue(whole.size, whole.storage, labels);
  }

  File file_;
  FieldHeader header_;
  Checksum checksum_;
};

}  // namespace

Inspection convert_configuration(const std::filesystem::path& source, const std::filesystem::path& target,
                                 const Conversion& conversion) {
  refuse_to_overwrite(target);
  const FieldHeader stored = read_header(source, conversion.size);
  FieldHeader header;
  header.format = conversion.format;
  header.size = stored.size;
  header.storage = new_storage(stored, conversion);
  header.labels = new_labels(stored.labels, header.storage, conversion);
  if (!header.labels.origin.trajectory) header.labels.origin.trajectory = number_in_name(source);
  // Grid does not read a file without one.
  if (header.format == Format::ildg && header.labels.logical_file_name.empty()) {
    header.labels.logical_file_name = "lfn://" + target.filename().string();
  }

  if (std::error_code none; std::filesystem::equivalent(source, Draft::name_for(target), none)) {
    throw InputError(fmt::format("{} is the name under which {} is drafted: name another file",
                                 source.string(), target.string()));
  }
  std::filesystem::create_directories(std::filesystem::absolute(target).parent_path());
  const Draft draft(target);
  NewFile file(draft.path(), header);
  Fingerprint wanted(header.storage.precision);
  const Inspection original = inspect_configuration(source, stored.size, [&](int t, auto before, auto slice) {
    file.write_slice(t, before, slice);
    wanted.add(slice);
  });
  file.finish(original, stored.format == Format::ildg ? descriptive_records(source) : "");

  Fingerprint found(header.storage.precision);
  Inspection written =
      inspect_configuration(draft.path(), {}, [&](int, auto, auto slice) { found.add(slice); });
  if (found.value() != wanted.value()) {
    throw IoError(fmt::format("cannot write {}: it does not read back as written", target.string()));
  }
  refuse_to_overwrite(target);
  draft.publish();
  written.header.warnings = original.header.warnings;
  return written;
}

}  // namespace trefoil
