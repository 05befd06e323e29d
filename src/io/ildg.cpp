#include "io/ildg.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "base/errors.h"
#include "io/lime.h"
#include "io/words.h"

namespace trefoil {
namespace {

constexpr const char* provenance_type = "trefoil-provenance";
constexpr const char* provenance_crc_type = "trefoil-provenance-crc32";
constexpr std::array<const char*, 4> extent_names{"lx", "ly", "lz", "lt"};

class XmlWriter {
 public:
  explicit XmlWriter(const char* root) {
    pugi::xml_node declaration = document_.append_child(pugi::node_declaration);
    declaration.append_attribute("version") = "1.0";
    declaration.append_attribute("encoding") = "UTF-8";
    root_ = document_.append_child(root);
  }
  void attribute(const char* name, const char* value) { root_.append_attribute(name) = value; }
  template <class Value>
  void element(const char* name, const Value& value) {
    root_.append_child(name).text() = fmt::format("{}", value).c_str();
  }
  std::string text() const {
    std::ostringstream stream;
    document_.save(stream, "  ");
    return stream.str();
  }

 private:
  pugi::xml_document document_;
  pugi::xml_node root_;
};

// The text of the first element of this name, with any namespace prefix. Records that are not well-formed XML
// are in circulation, as in MILC's own samples, so this looks for nothing but the tag.
std::optional<std::string> element_text(std::string_view xml, std::string_view name) {
  constexpr std::size_t none = std::string_view::npos;
  for (std::size_t at = xml.find('<'); at != none; at = xml.find('<', at)) {
    const bool is_comment = xml.substr(at).starts_with("<!--");
    const std::size_t end = is_comment ? xml.find("-->", at) : xml.find('>', at);
    if (end == none) break;
    std::string_view tag = xml.substr(at + 1, end - at - 1);
    tag = tag.substr(0, tag.find_first_of(" \t\r\n"));
    at = end + 1;
    if (!is_comment && !tag.starts_with('/') && tag.substr(tag.find(':') + 1) == name) {
      return trimmed(xml.substr(at, xml.find('<', at) - at));
    }
  }
  return std::nullopt;
}

// What follows "KEY =", up to a comma or the end of the line. In the XML form of xlf-info, the element that
// has the first word of the key for its name.
std::string xlf_value(const std::string& info, const std::string& key) {
  const std::size_t found = info.find(key + " =");
  if (found == std::string::npos)
    return on_one_line(element_text(info, key.substr(0, key.find(' '))).value_or(""));
  const std::size_t start = found + key.size() + 2;
  return on_one_line(trimmed(info.substr(start, info.find_first_of(",\n", start) - start)));
}

Origin origin_of(const Labels& labels) {
  constexpr std::time_t year_10000 = 253402300800;
  Origin origin{number_in<std::int64_t>(xlf_value(labels.xlf_info, "trajectory nr")),
                xlf_value(labels.xlf_info, "hmcversion")};
  // Some versions of tmLQCD write -1 after a reversibility check.
  if (origin.trajectory < 0) origin.trajectory.reset();
  const auto time = number_in<std::time_t>(xlf_value(labels.xlf_info, "time"));
  origin.date =
      time && *time >= 0 && *time < year_10000 ? date_text(*time) : xlf_value(labels.xlf_info, "date");
  if (const auto& ours = labels.provenance) {
    return {ours->trajectory, ours->code, ours->series, ours->date.empty() ? origin.date : ours->date,
            ours->machine};
  }
  return origin;
}

std::string crc_text(std::string_view text) {
  return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

class IldgReader {
 public:
  explicit IldgReader(const std::filesystem::path& path)
      : file_(path, File::Mode::read), contents_(lime::read_contents(file_)) {}

  FieldHeader read(const std::optional<Extents>& size) const {
    const lime::Record& links = links_record();
    const auto length = static_cast<std::int64_t>(links.header.length);
    FieldHeader header = has("ildg-format") ? ildg_format()
                         : is_of_qio()      ? scidac_format()
                                            : bare_format(length, size);
    check_storage(header.storage);
    verify_length(file_.path(), header, length);
    header.payload_offset = links.offset;
    header.labels = {text("xlf-info"), trimmed(text("ildg-data-lfn")), provenance()};
    header.labels.origin = origin_of(header.labels);
    header.plaquette = stated_plaquette();
    if (has("scidac-checksum")) {
      header.checksum = {number<std::uint32_t>("scidac-checksum", "suma", std::hex),
                         number<std::uint32_t>("scidac-checksum", "sumb", std::hex)};
    }
    check_end(links, header);
    return header;
  }

 private:
  [[noreturn]] void damaged(std::string_view cause) const { trefoil::damaged(file_.path(), cause); }
  std::string name() const { return file_.path().string(); }

  const lime::Record* find(std::string_view type) const {
    const auto found =
        std::ranges::find_if(contents_.records, [&](const auto& r) { return r.header.type == type; });
    return found == contents_.records.end() ? nullptr : &*found;
  }
  bool has(std::string_view type) const { return find(type) != nullptr; }
  bool is_of_qio() const { return has("scidac-private-file-xml") && has("scidac-private-record-xml"); }

  std::string text(std::string_view type) const {
    const lime::Record* record = find(type);
    return record != nullptr ? lime::read_text(file_, *record) : "";
  }

  template <class Number>
  Number number(const char* type, const char* element, decltype(std::dec)* base = std::dec) const {
    const std::optional<Number> value =
        number_in<Number>(element_text(text(type), element).value_or(""), base);
    if (!value) damaged(fmt::format("{} has no valid <{}>", type, element));
    return *value;
  }

  [[noreturn]] void refuse_content(const std::string& content) const {
    throw IoError(
        fmt::format("{} is no SU(3) gauge configuration: it holds {:.60}", name(), on_one_line(content)));
  }

  void refuse_stray_bytes() const {
    if (const auto from = contents_.stray_bytes_from)
      damaged(fmt::format("no LIME record header at byte {}", *from));
  }

  const lime::Record& links_record() const {
    if (has("propagator-type") || has("etmc-propagator-format")) refuse_content("a propagator");
    if (has("source-type") || has("etmc-source-format")) refuse_content("a source");
    if (const auto type = element_text(text("scidac-private-record-xml"), "datatype");
        type && !has("ildg-binary-data")) {
      if (type->find("Fermion") != std::string::npos || type->find("Vector") != std::string::npos ||
          type->find("Propagator") != std::string::npos) {
        refuse_content(*type);
      }
    }
    const auto holds_links = [](const lime::Record& record) {
      return record.header.type == "ildg-binary-data" || record.header.type == "scidac-binary-data";
    };
    const auto count = std::ranges::count_if(contents_.records, holds_links);
    if (count > 1) throw IoError(fmt::format("{} holds {} fields, and should hold one", name(), count));
    if (count == 0) {
      refuse_stray_bytes();
      damaged("it is truncated or no gauge configuration: it has no ildg-binary-data record");
    }
    return *std::ranges::find_if(contents_.records, holds_links);
  }

  FieldHeader ildg_format() const {
    const std::string xml = text("ildg-format");
    const std::string field = element_text(xml, "field").value_or("su3gauge");
    if (!boost::algorithm::iequals(field, "su3gauge")) refuse_content("the field " + field);
    FieldHeader header;
    for (int mu = 0; mu < 4; ++mu) header.size[mu] = number<int>("ildg-format", extent_names[mu]);
    header.storage = {number<int>("ildg-format", "precision"),
                      element_text(xml, "rows") ? number<int>("ildg-format", "rows") : 3};
    return header;
  }

  // QIO outside its ILDG mode.
  FieldHeader scidac_format() const {
    FieldHeader header;
    std::istringstream dims(element_text(text("scidac-private-file-xml"), "dims").value_or(""));
    for (int& extent : header.size) dims >> extent;
    if (std::string rest; !dims || dims >> rest) damaged("scidac-private-file-xml has no valid <dims>");
    header.storage.precision = element_text(text("scidac-private-record-xml"), "precision") == "F" ? 32 : 64;
    return header;
  }

  // Only the links, as LatticeQCD.jl writes them. Their length gives the precision.
  FieldHeader bare_format(std::int64_t length, const std::optional<Extents>& size) const {
    if (has(provenance_type)) damaged("it has lost its ildg-format record");
    if (!size) {
      throw IoError(
          fmt::format("{} has no ildg-format record, and so does not state its extents: give them "
                      "with --size X,Y,Z,T",
                      name()));
    }
    FieldHeader header;
    header.size = *size;
    header.storage.precision = length == header.payload_bytes() ? 64 : 32;
    if (length != header.payload_bytes()) {
      throw IoError(
          fmt::format("{} has no ildg-format record, and its {} bytes of links do not fit the lattice, "
                      "{}, in 32 or 64 bits",
                      name(), length, size_text(*size)));
    }
    header.warnings.push_back(fmt::format("{} has no ildg-format record, and is read as {} in {} bits",
                                          name(), size_text(*size), header.storage.precision));
    return header;
  }

  void check_storage(const Storage& storage) const {
    if (storage.precision != 32 && storage.precision != 64) {
      damaged(fmt::format("its precision is {} bits", storage.precision));
    }
    if (storage.rows != 2 && storage.rows != 3) damaged(fmt::format("its links have {} rows", storage.rows));
  }

  // tmLQCD's, or else Grid's and QIO's. A writer that has not computed it puts 0.
  std::optional<double> stated_plaquette() const {
    std::optional<double> value = number_in<double>(xlf_value(text("xlf-info"), "plaquette"));
    if (const lime::Record* record = find("scidac-record-xml");
        !value && record != nullptr && record->header.length <= lime::max_text_bytes) {
      value = number_in<double>(element_text(lime::read_text(file_, *record), "plaq").value_or(""));
    }
    return value == 0.0 ? std::nullopt : value;
  }

  // A file may end in something that is no record, such as a tape's padding, if no record is missing.
  void check_end(const lime::Record& links, FieldHeader& header) const {
    const bool is_ours = header.labels.provenance.has_value();
    const bool is_described = has("ildg-format") || is_of_qio();
    const bool ends_early = is_described && &links == &contents_.records.back() && !links.header.ends_message;
    if (!header.checksum && (is_ours || ends_early)) {
      refuse_stray_bytes();
      damaged("it is truncated, or has lost its scidac-checksum record");
    }
    const std::optional<std::int64_t> from = contents_.stray_bytes_from;
    if (!from) return;
    if (is_ours && !has("ildg-data-lfn")) refuse_stray_bytes();
    header.warnings.push_back(fmt::format("{} ends in {} bytes that are no LIME record, and are ignored",
                                          name(), file_.size() - *from));
  }

  std::optional<Provenance> provenance() const {
    if (!has(provenance_type) && !has(provenance_crc_type)) return std::nullopt;
    const std::string record = text(provenance_type);
    pugi::xml_document document;
    if (crc_text(record) != text(provenance_crc_type) ||
        !document.load_buffer(record.data(), record.size())) {
      damaged("its provenance record fails its checksum");
    }
    const auto value = [&](const char* element) {
      return std::string(document.document_element().child_value(element));
    };
    if (const int version = number<int>(provenance_type, "version"); version > provenance_version) {
      throw InputError(
          fmt::format("{} has format version {}, and this trefoil reads up to {}: use {} or later", name(),
                      version, provenance_version, value("code")));
    }
    return Provenance{value("code"),
                      number<std::int64_t>(provenance_type, "trajectory"),
                      number<std::uint64_t>(provenance_type, "seed"),
                      value("input"),
                      value("generatorState"),
                      value("kept") == "true",
                      value("series"),
                      value("date"),
                      value("machine")};
  }

  File file_;
  lime::Contents contents_;
};

std::string provenance_records(const Provenance& provenance) {
  XmlWriter xml("trefoilProvenance");
  xml.element("version", provenance_version);
  xml.element("code", provenance.code);
  xml.element("trajectory", provenance.trajectory);
  xml.element("seed", provenance.seed);
  xml.element("kept", provenance.is_kept);
  if (!provenance.series.empty()) xml.element("series", provenance.series);
  if (!provenance.date.empty()) xml.element("date", provenance.date);
  if (!provenance.machine.empty()) xml.element("machine", provenance.machine);
  xml.element("input", provenance.input);
  xml.element("generatorState", provenance.generator_state);
  const std::string text = xml.text();
  return lime::text_record(provenance_type, text, true, false) +
         lime::text_record(provenance_crc_type, crc_text(text), false, true);
}

std::string format_record(const Extents& size, const Storage& storage) {
  XmlWriter xml("ildgFormat");
  xml.attribute("xmlns", "http://www.lqcd.org/ildg");
  xml.attribute("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
  xml.attribute("xsi:schemaLocation", "http://www.lqcd.org/ildg http://www.lqcd.org/ildg/filefmt.xsd");
  xml.element("version", "1.0");
  xml.element("field", "su3gauge");
  xml.element("precision", storage.precision);
  for (int mu = 0; mu < 4; ++mu) xml.element(extent_names[mu], size[mu]);
  return lime::text_record("ildg-format", xml.text(), true, false);
}

}  // namespace

FieldHeader read_ildg_header(const std::filesystem::path& path, const std::optional<Extents>& size) {
  return IldgReader(path).read(size);
}

std::string ildg_prologue(const Extents& size, const Storage& storage, const Labels& labels) {
  const auto length = static_cast<std::uint64_t>(volume(size) * storage.site_bytes());
  return lime::text_record("xlf-info", labels.xlf_info) +
         (labels.provenance ? provenance_records(*labels.provenance) : "") + format_record(size, storage) +
         lime::header_text({"ildg-binary-data", length, false, false});
}

std::string ildg_epilogue(const Checksum& checksum, const Labels& labels) {
  XmlWriter xml("scidacChecksum");
  xml.element("version", "1.0");
  xml.element("suma", fmt::format("{:08x}", checksum.a));
  xml.element("sumb", fmt::format("{:08x}", checksum.b));
  return lime::text_record("scidac-checksum", xml.text(), false, true) +
         lime::text_record("ildg-data-lfn", labels.logical_file_name);
}

std::string short_xlf_info(const Origin& origin, double plaquette) {
  std::string info = fmt::format("plaquette ={:15.12f}\n", plaquette);
  if (origin.trajectory) info += fmt::format(" trajectory nr = {}\n", *origin.trajectory);
  if (!origin.code.empty()) info += fmt::format(" hmcversion = {}\n", origin.code);
  if (!origin.date.empty()) info += fmt::format(" date = {}\n", origin.date);
  return info;
}

std::string descriptive_records(const std::filesystem::path& path) {
  constexpr std::array rewritten{"xlf-info",      "trefoil-",        "ildg-format",   "ildg-binary",
                                 "ildg-data-lfn", "scidac-private-", "scidac-binary", "scidac-checksum",
                                 "grid-format",   "FieldNorm"};
  const File file(path, File::Mode::read);
  std::string records;
  for (const lime::Record& record : lime::read_contents(file).records) {
    const std::string& type = record.header.type;
    if (std::ranges::any_of(rewritten, [&](const char* start) { return type.starts_with(start); })) continue;
    if (records.size() + record.header.length > lime::max_text_bytes) continue;
    records += lime::text_record(
        type, file.read_text(record.offset, static_cast<std::int64_t>(record.header.length)));
  }
  return records;
}

}  // namespace trefoil
