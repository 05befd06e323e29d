#include "io/ildg.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "base/errors.h"
#include "io/lime.h"

namespace trefoil {
namespace {

constexpr const char* provenance_type = "trefoil-provenance";
constexpr const char* provenance_crc_type = "trefoil-provenance-crc32";
constexpr std::array<const char*, 4> extent_names{"lx", "ly", "lz", "lt"};
constexpr int max_extent = 1 << 13;  // keeps the size of a payload within 63 bits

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

// The children of the root of one record.
class XmlReader {
 public:
  XmlReader(const File& file, const lime::Record& record) : path_(file.path()), type_(record.header.type) {
    const std::string text = lime::read_text(file, record);
    const pugi::xml_parse_result result = document_.load_buffer(text.data(), text.size());
    if (!result) lime::damaged(path_, fmt::format("{} is not XML: {}", type_, result.description()));
  }
  bool has(const char* name) const { return !element(name).empty(); }
  std::string text(const char* name) const { return element(name).child_value(); }

  template <class Value, std::size_t count>
  std::array<Value, count> values(const char* name, decltype(std::dec)* base = std::dec) const {
    std::istringstream stream(text(name));
    std::array<Value, count> result{};
    for (Value& value : result) stream >> base >> value;
    if (std::string rest; !stream || stream >> rest) {
      lime::damaged(path_, fmt::format("{} has no valid <{}>", type_, name));
    }
    return result;
  }
  template <class Value>
  Value value(const char* name, decltype(std::dec)* base = std::dec) const {
    return values<Value, 1>(name, base)[0];
  }

 private:
  // Without regard to a namespace prefix.
  pugi::xml_node element(std::string_view name) const {
    return document_.document_element().find_child([name](pugi::xml_node node) {
      const std::string_view full = node.name();
      return full.substr(full.find(':') + 1) == name;
    });
  }

  std::filesystem::path path_;
  std::string type_;
  pugi::xml_document document_;
};

std::string crc_text(std::string_view text) {
  return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

class HeaderReader {
 public:
  explicit HeaderReader(const std::filesystem::path& path)
      : file_(path, File::Mode::read), records_(lime::read_records(file_)) {}

  IldgHeader read() const {
    const lime::Record& links = links_record();
    IldgHeader header = find("ildg-format") != nullptr ? ildg_format() : scidac_format();
    check_format(header, links);
    header.payload_offset = links.offset;
    header.labels = {text("xlf-info"), text("ildg-data-lfn"), provenance()};
    if (const lime::Record* record = find("scidac-checksum")) {
      const XmlReader xml(file_, *record);
      header.checksum = {xml.value<std::uint32_t>("suma", std::hex),
                         xml.value<std::uint32_t>("sumb", std::hex)};
    } else if (header.labels.provenance || (&links == &records_.back() && !links.header.ends_message)) {
      damaged("it is truncated, or has lost its scidac-checksum record");
    }
    return header;
  }

 private:
  [[noreturn]] void damaged(std::string_view cause) const { lime::damaged(file_.path(), cause); }

  const lime::Record* find(std::string_view type) const {
    const auto found = std::ranges::find_if(records_, [&](const auto& r) { return r.header.type == type; });
    return found == records_.end() ? nullptr : &*found;
  }

  std::string text(std::string_view type) const {
    const lime::Record* record = find(type);
    return record != nullptr ? lime::read_text(file_, *record) : "";
  }

  const lime::Record& links_record() const {
    const auto holds_links = [](const lime::Record& record) {
      return record.header.type == "ildg-binary-data" || record.header.type == "scidac-binary-data";
    };
    const auto count = std::ranges::count_if(records_, holds_links);
    if (count == 0) damaged("it is truncated or no gauge configuration: it has no ildg-binary-data record");
    if (count > 1) {
      throw IoError(fmt::format("{} holds {} fields, and should hold one", file_.path().string(), count));
    }
    return *std::ranges::find_if(records_, holds_links);
  }

  IldgHeader ildg_format() const {
    const XmlReader xml(file_, *find("ildg-format"));
    if (xml.value<std::string>("field") != "su3gauge") damaged("its field is not su3gauge");
    IldgHeader header;
    for (int mu = 0; mu < 4; ++mu) header.size[mu] = xml.value<int>(extent_names[mu]);
    header.storage = {xml.value<int>("precision"), xml.has("rows") ? xml.value<int>("rows") : 3};
    return header;
  }

  // QIO outside its ILDG mode.
  IldgHeader scidac_format() const {
    const lime::Record* about_file = find("scidac-private-file-xml");
    const lime::Record* about_links = find("scidac-private-record-xml");
    if (about_file == nullptr || about_links == nullptr) damaged("it has no ildg-format record");
    IldgHeader header;
    header.size = XmlReader(file_, *about_file).values<int, 4>("dims");
    header.storage.precision = XmlReader(file_, *about_links).value<char>("precision") == 'F' ? 32 : 64;
    return header;
  }

  void check_format(const IldgHeader& header, const lime::Record& links) const {
    const auto [precision, rows] = header.storage;
    if (precision != 32 && precision != 64) damaged(fmt::format("its precision is {} bits", precision));
    if (rows != 2 && rows != 3) damaged(fmt::format("its links have {} rows", rows));
    if (std::ranges::min(header.size) < 1 || std::ranges::max(header.size) > max_extent) {
      damaged(fmt::format("its extents are {}", size_text(header.size)));
    }
    if (links.header.length != static_cast<std::uint64_t>(header.payload_bytes())) {
      damaged(fmt::format("its extents, {} in {} bits, take {} bytes, and its links {}",
                          size_text(header.size), precision, header.payload_bytes(), links.header.length));
    }
  }

  std::optional<Provenance> provenance() const {
    if (find(provenance_type) == nullptr && find(provenance_crc_type) == nullptr) return std::nullopt;
    if (find(provenance_type) == nullptr || crc_text(text(provenance_type)) != text(provenance_crc_type)) {
      damaged("its provenance record fails its checksum");
    }
    const XmlReader xml(file_, *find(provenance_type));
    if (const int version = xml.value<int>("version"); version > provenance_version) {
      throw InputError(
          fmt::format("{} has format version {}, and this trefoil reads up to {}: use {} or later",
                      file_.path().string(), version, provenance_version, xml.text("code")));
    }
    return Provenance{xml.text("code"),
                      xml.value<std::int64_t>("trajectory"),
                      xml.value<std::uint64_t>("seed"),
                      xml.text("input"),
                      xml.text("generatorState"),
                      xml.text("kept") == "true"};
  }

  File file_;
  std::vector<lime::Record> records_;
};

std::string provenance_records(const Provenance& provenance) {
  XmlWriter xml("trefoilProvenance");
  xml.element("version", provenance_version);
  xml.element("code", provenance.code);
  xml.element("trajectory", provenance.trajectory);
  xml.element("seed", provenance.seed);
  xml.element("kept", provenance.is_kept);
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

// What follows `key` on its line.
std::optional<std::string> xlf_value(const std::string& info, const std::string& key) {
  const std::size_t found = info.find(key);
  if (found == std::string::npos) return std::nullopt;
  const std::size_t start = found + key.size();
  return info.substr(start, info.find('\n', start) - start);
}

}  // namespace

std::optional<std::int64_t> Labels::trajectory() const {
  if (provenance) return provenance->trajectory;
  std::istringstream stream(xlf_value(xlf_info, "trajectory nr =").value_or(""));
  if (std::int64_t number = 0; stream >> number) return number;
  return std::nullopt;
}

std::optional<std::string> Labels::code() const {
  return provenance ? provenance->code : xlf_value(xlf_info, "hmcversion = ");
}

IldgHeader read_ildg_header(const std::filesystem::path& path) { return HeaderReader(path).read(); }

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

std::string size_text(const Extents& size) {
  return fmt::format("{}x{}x{}x{}", size[0], size[1], size[2], size[3]);
}

}  // namespace trefoil
