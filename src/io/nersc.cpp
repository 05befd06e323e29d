#include "io/nersc.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/errors.h"
#include "io/words.h"

namespace trefoil {
namespace {

constexpr std::int64_t max_nersc_header_bytes = 1 << 20;

class NerscReader {
 public:
  explicit NerscReader(const File& file) : file_(file) {
    std::istringstream lines(file.read_text(0, std::min(file.size(), max_nersc_header_bytes)));
    for (std::string line; std::getline(lines, line) && !lines.eof();) {
      header_bytes_ += std::ssize(line) + 1;
      if (trimmed(line) == "END_HEADER") return;
      const std::size_t equals = line.find('=');
      if (equals == std::string::npos) continue;
      values_[trimmed(line.substr(0, equals))] = on_one_line(trimmed(line.substr(equals + 1)));
    }
    damaged(file.path(), "it is truncated, or its NERSC header has no line END_HEADER");
  }

  FieldHeader read() const {
    FieldHeader header;
    header.format = Format::nersc;
    for (int mu = 0; mu < 4; ++mu) header.size[mu] = number<int>(fmt::format("DIMENSION_{}", mu + 1));
    // The oldest files, all in 32 bits, do not say so.
    const std::string reals = has("FLOATING_POINT") ? text("FLOATING_POINT") : "IEEE32";
    header.storage = {precision(reals), rows()};
    header.payload_offset = header_bytes_;
    verify_length(file_.path(), header, file_.size() - header_bytes_);
    header.storage.order = byte_order(reals, header.storage);
    if (has("CHECKSUM"))
      header.checksum = {static_cast<std::uint32_t>(number<std::uint64_t>("CHECKSUM", std::hex))};
    if (has("PLAQUETTE")) header.plaquette = number<double>("PLAQUETTE");
    header.labels.logical_file_name = text("ILDG_LFN");
    header.labels.origin = origin();
    return header;
  }

 private:
  std::string text(const std::string& key) const { return values_.contains(key) ? values_.at(key) : ""; }
  bool has(const std::string& key) const { return !text(key).empty(); }

  template <class Number>
  Number number(const std::string& key, decltype(std::dec)* base = std::dec) const {
    const std::optional<Number> value = number_in<Number>(text(key), base);
    if (!value) damaged(file_.path(), fmt::format("its NERSC header has no valid {}", key));
    return *value;
  }

  [[noreturn]] void refuse(const std::string& key, std::string_view known) const {
    throw IoError(fmt::format("{} has the NERSC {} '{:.40}', and trefoil reads {}", file_.path().string(),
                              key, text(key), known));
  }

  int rows() const {
    const std::string type = text("DATATYPE");
    if (type == "4D_SU3_GAUGE_3x3") return 3;
    if (type != "4D_SU3_GAUGE") refuse("DATATYPE", "4D_SU3_GAUGE and 4D_SU3_GAUGE_3x3");
    return 2;
  }

  int precision(const std::string& reals) const {
    if (reals.starts_with("IEEE64")) return 64;
    if (!reals.starts_with("IEEE32")) refuse("FLOATING_POINT", "IEEE32 and IEEE64, each BIG or LITTLE");
    return 32;
  }

  // A bare IEEE32 is big-endian to MILC and little-endian to Grid. Only one order gives links in SU(3).
  std::endian byte_order(const std::string& reals, Storage storage) const {
    if (reals.ends_with("BIG")) return std::endian::big;
    if (reals.ends_with("LITTLE")) return std::endian::little;
    const std::string site = file_.read_text(header_bytes_, storage.site_bytes());
    std::array<double, reals_per_site> links{};
    storage.order = std::endian::little;
    decode_links(std::as_bytes(std::span(site)), storage, links);
    return distance_from_su3(links) <= su3_tolerance ? std::endian::little : std::endian::big;
  }

  Origin origin() const {
    Origin origin{number_in<std::int64_t>(text("SEQUENCE_NUMBER")), text("CREATOR"), text("SERIES"),
                  text("CREATION_DATE"), text("CREATOR_HARDWARE")};
    // Readers insist on a number, so a writer that has none puts 0 or 1.
    if (origin.trajectory < 2 && !origin.code.starts_with("trefoil")) origin.trajectory.reset();
    return origin;
  }

  const File& file_;
  std::int64_t header_bytes_ = 0;
  std::map<std::string, std::string> values_;
};

}  // namespace

bool starts_as_nersc(std::string_view start) { return trimmed(start).starts_with("BEGIN_HEADER"); }

FieldHeader read_nersc_header(const File& file) { return NerscReader(file).read(); }

std::string nersc_header(const FieldHeader& header, double link_trace) {
  std::string text = "BEGIN_HEADER\n";
  const auto line = [&text](std::string_view key, const auto& value) {
    const std::string shown = on_one_line(fmt::format("{}", value));
    if (!shown.empty()) text += fmt::format("{} = {}\n", key, shown);
  };
  const Labels& labels = header.labels;
  line("HDR_VERSION", "1.0");
  line("DATATYPE", "4D_SU3_GAUGE_3x3");
  line("STORAGE_FORMAT", "1.0");
  for (int mu = 0; mu < 4; ++mu) line(fmt::format("DIMENSION_{}", mu + 1), header.size[mu]);
  for (int mu = 0; mu < 4; ++mu) line(fmt::format("BOUNDARY_{}", mu + 1), "PERIODIC");
  line("LINK_TRACE", fmt::format("{: .14f}", link_trace));
  line("PLAQUETTE", fmt::format("{: .14f}", header.plaquette.value_or(0)));
  line("CHECKSUM", checksum_text(Format::nersc, header.checksum.value_or(Checksum{})));
  line("FLOATING_POINT", fmt::format("IEEE{}BIG", header.storage.precision));
  line("SEQUENCE_NUMBER", labels.origin.trajectory.value_or(1));
  line("CREATOR", labels.origin.code);
  line("CREATOR_HARDWARE", labels.origin.machine);
  line("CREATION_DATE", labels.origin.date);
  line("ILDG_LFN", labels.logical_file_name);
  line("SERIES", labels.origin.series);
  if (labels.provenance) line("SEED", labels.provenance->seed);
  return text + "END_HEADER\n";
}

}  // namespace trefoil
