// What QCDml asks for, and only the user knows.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace trefoil {

struct ArchiveMetadata {
  std::string collaboration;
  std::string project;
  std::string markov_chain_uri;
  std::string license;  // a URI, or the text of the licence
  struct {
    std::string name;
    std::string institution;
  } participant;
  struct {
    std::string name;
    std::string institution;
    std::string type;
  } machine;
};

// Throws an InputError that names the file, the line and the key.
ArchiveMetadata load_archive_metadata(const std::filesystem::path& file);

// Whether XML can hold it: UTF-8, with no control characters but tabs and line ends.
bool is_xml_text(std::string_view text);

// Whether it has a scheme, and passes as XML Schema's anyURI.
bool is_uri(const std::string& text);

}  // namespace trefoil
