#include "archive/qcdml.h"

#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

namespace trefoil {
namespace {

using pugi::xml_node;

class Document {
 public:
  Document(const char* root, const char* schema) {
    xml_node declaration = document_.append_child(pugi::node_declaration);
    declaration.append_attribute("version") = "1.0";
    declaration.append_attribute("encoding") = "UTF-8";
    document_.append_child(root).append_attribute("xmlns") =
        fmt::format("http://www.lqcd.org/ildg/QCDml/{}", schema).c_str();
  }
  xml_node root() const { return document_.document_element(); }
  std::string text() const {
    std::ostringstream stream;
    document_.save(stream, "  ");
    return stream.str();
  }

 private:
  pugi::xml_document document_;
};

void add_elements(xml_node parent, const Parameters& elements) {
  for (const auto& [name, text] : elements) parent.append_child(name.c_str()).text() = text.c_str();
}

// Returns the new element.
xml_node add_group(xml_node parent, const std::string& name, const Parameters& elements = {}) {
  const xml_node group = parent.append_child(name.c_str());
  add_elements(group, elements);
  return group;
}

void add_parameters(xml_node algorithm, const Parameters& parameters) {
  if (parameters.empty()) return;
  const xml_node list = add_group(algorithm, "parameters");
  for (const auto& [name, value] : parameters)
    add_group(list, "parameter", {{"name", name}, {"value", value}});
}

void add_boundaries(xml_node field, const std::array<bool, 4>& is_antiperiodic) {
  const xml_node boundaries = add_group(field, "boundaryCondition");
  for (int mu = 0; mu < 4; ++mu) {
    add_elements(boundaries, {{{"xyzt"[mu]}, is_antiperiodic[mu] ? "antiperiodic" : "periodic"}});
  }
}

// The glossary is where ILDG keeps those of its actions; the formula makes the document stand without it.
void add_action(xml_node parent, const StatedAction& action, const char* field, const Parameters& about_field,
                const std::array<bool, 4>& is_antiperiodic) {
  const xml_node element = add_group(
      parent, action.element,
      {{"annotation", action.formula},
       {"glossary", fmt::format("http://www.lqcd.org/ildg/actionGlossaries/{}.pdf", action.element)}});
  add_boundaries(add_group(element, field, about_field), is_antiperiodic);
  add_elements(element, action.parameters);
}

void add_physics(xml_node physics, const Theory& theory) {
  const xml_node size = add_group(physics, "size");
  for (int mu = 0; mu < 4; ++mu) add_elements(size, {{{"xyzt"[mu]}, std::to_string(theory.size[mu])}});
  const xml_node action = add_group(physics, "action");
  add_action(add_group(action, "gluon"), theory.gluon, "gluonField",
             {{"gaugeGroup", "SU(3)"}, {"representation", "fundamental"}}, {});
  if (theory.quarks.empty()) return;
  const xml_node quarks = add_group(action, "quark");
  for (const StatedAction& quark : theory.quarks) {
    add_action(quarks, quark, "quarkField", {{"normalisation", "sqrt2kappa"}}, theory.is_antiperiodic);
  }
}

}  // namespace

std::string ensemble_document(const ArchiveMetadata& meta, const Theory& theory,
                              const Parameters& uncorrected) {
  const Document document("markovChain", "ensemble2.0");
  const xml_node root = document.root();
  add_elements(root, {{"markovChainURI", meta.markov_chain_uri}});
  add_group(
      add_group(root, "management", {{"collaboration", meta.collaboration}, {"projectName", meta.project}}),
      "archiveHistory");
  const bool is_link = is_uri(meta.license) && meta.license.find(' ') == std::string::npos;
  add_group(root, "license", {{is_link ? "licenseURI" : "customLicenseText", meta.license}});
  add_physics(add_group(root, "physics"), theory);
  const bool is_exact = uncorrected.empty();
  add_parameters(
      add_group(root, "algorithm",
                {{"name", "HMC"},
                 {"glossary", "https://doi.org/10.1016/0370-2693(87)91197-X"},
                 {"reference", "Duane, Kennedy, Pendleton and Roweth, Phys. Lett. B 195 (1987) 216"},
                 {"exact", is_exact ? "true" : "false"},
                 {"reweightingNeeded", is_exact ? "false" : "true"}}),
      uncorrected);
  return document.text();
}

std::string configuration_document(const ArchiveMetadata& meta, const ArchivedField& field) {
  const Origin& origin = field.origin;
  const Document document("gaugeConfiguration", "config2.0");
  const xml_node root = document.root();
  add_elements(root, {{"dataLFN", field.logical_file_name}});

  const xml_node event = add_group(add_group(add_group(root, "management"), "archiveHistory"), "archiveEvent",
                                   {{"revisionAction", "generate"}});
  add_group(event, "participant",
            {{"name", meta.participant.name}, {"institution", meta.participant.institution}});
  add_elements(event, {{"date", origin.date}});

  const xml_node implementation = add_group(root, "implementation");
  const xml_node machine = add_group(implementation, "machine");
  if (!origin.machine.empty() && is_xml_text(origin.machine))
    add_elements(machine, {{"annotation", origin.machine}});
  add_elements(machine, {{"name", meta.machine.name},
                         {"institution", meta.machine.institution},
                         {"machineType", meta.machine.type}});
  const std::size_t space = origin.code.find(' ');
  add_group(implementation, "code",
            {{"annotation", "The date is that of the run"},
             {"name", origin.code.substr(0, space)},
             {"version", origin.code.substr(space + 1)},
             {"date", origin.date}});

  add_parameters(add_group(root, "algorithm"), field.uncorrected);
  add_elements(root, {{"precision", field.precision == 64 ? "double" : "single"}});
  const xml_node step =
      add_group(add_group(root, "markovSequence",
                          {{"markovChainURI", meta.markov_chain_uri}, {"series", origin.series}}),
                "markovStep");
  if (field.is_thermalising) add_elements(step, {{"annotation", "Thermalisation, without the accept step"}});
  add_elements(step, {{"update", std::to_string(origin.trajectory.value_or(0))}});
  add_group(step, "record",
            {{"field", "su3gauge"},
             {"crcCheckSum", std::to_string(field.cksum)},
             {"avePlaquette", fmt::format("{:.15f}", field.plaquette)}});
  return document.text();
}

}  // namespace trefoil
