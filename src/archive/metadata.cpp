#include "archive/metadata.h"

#include <boost/locale/utf.hpp>
#include <regex>

#include "io/words.h"
#include "keys/binding.h"
#include "keys/text.h"
#include "keys/yaml.h"

namespace trefoil {
namespace {

using config::Key;

// Only the reading half of a binding: this file is never written.
Key text_key(const char* name, std::string& value) {
  const auto read = [&value](const config::Node& node) {
    value = trimmed(node.text);
    if (node.kind != config::Node::Kind::scalar || value.empty()) refuse(node, "expected some text");
    if (!is_xml_text(value)) refuse(node, "this is not UTF-8, or it holds a control character");
  };
  return Key(name, {read, [] { return config::Node{}; }, [] { return config::Shape{.words = {"text"}}; }}, "")
      .required();
}

Key section_key(const char* name, std::vector<Key> keys) {
  return Key(name, config::mapping(std::move(keys)), "").required();
}

}  // namespace

bool is_xml_text(std::string_view text) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  for (const auto* at = text.begin(); at != text.end();) {
    const boost::locale::utf::code_point c = Utf8::decode(at, text.end());
    const bool is_allowed =
        c == '\t' || c == '\n' || c == '\r' || (c >= ' ' && c < 0xFFFE) || (c > 0xFFFF && c <= 0x10FFFF);
    if (!is_allowed) return false;
  }
  return true;
}

bool is_uri(const std::string& text) {
  constexpr std::size_t longest = 2000;
  // A scheme; after a "//", a host with at most a number for its port; and no stray %, bracket or second #.
  static const std::regex outline(
      R"([A-Za-z][A-Za-z0-9+.-]*:(?!//([^/?#@]*@)?[^/?#:@]*:[0-9]*[^0-9/?#@][^/?#@]*([/?#]|$))[^#]+(#[^#]*)?)");
  static const std::regex stray(R"([\[\]\t\r\n]|%(?![0-9A-Fa-f]{2}))");
  return text.size() <= longest && is_xml_text(text) && std::regex_match(text, outline) &&
         !std::regex_search(text, stray);
}

ArchiveMetadata load_archive_metadata(const std::filesystem::path& file) {
  config::Node root = config::parse_yaml(config::read_text(file), file.string());
  config::label(root);
  if (root.kind == config::Node::Kind::empty) refuse(root, "the file is empty");
  ArchiveMetadata meta;
  config::mapping({text_key("collaboration", meta.collaboration), text_key("project", meta.project),
                   text_key("markov_chain_uri", meta.markov_chain_uri), text_key("license", meta.license),
                   section_key("participant", {text_key("name", meta.participant.name),
                                               text_key("institution", meta.participant.institution)}),
                   section_key("machine", {text_key("name", meta.machine.name),
                                           text_key("institution", meta.machine.institution),
                                           text_key("type", meta.machine.type)})})
      .read(root);
  if (!is_uri(meta.markov_chain_uri)) {
    refuse(root, "markov_chain_uri", "expected a URI, such as mc://ldg/etmc/cA211.53.24");
  }
  return meta;
}

}  // namespace trefoil
