// An element of an HTML page or of its SVG. Text and attributes are escaped when the page is written.
#pragma once

#include <initializer_list>
#include <pugixml.hpp>
#include <string>
#include <utility>

#include "analysis/ensemble/report.h"

namespace trefoil::analysis {

class Element {
 public:
  using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

  explicit Element(pugi::xml_node node) : node_(node) {}

  // Appends a child, and returns it.
  Element add(const char* tag, Attributes attributes = {}) {
    pugi::xml_node child = node_.append_child(tag);
    for (const auto& [name, value] : attributes) child.append_attribute(name) = printable(value).c_str();
    return Element(child);
  }

  Element text(const std::string& content) {
    node_.append_child(pugi::node_pcdata).set_value(printable(content).c_str());
    return *this;
  }

 private:
  pugi::xml_node node_;
};

}  // namespace trefoil::analysis
