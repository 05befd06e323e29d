#include "support/data.h"

#include <yaml-cpp/yaml.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>

#include "base/errors.h"

namespace trefoil::test {
namespace {

std::optional<YAML::Node> find_component(const std::string& path) {
  static const YAML::Node values = YAML::LoadFile(data_path("components/values.yaml"));
  YAML::Node node = values;
  std::istringstream keys(path);
  for (std::string key; std::getline(keys, key, '.');) {
    const YAML::Node& parent = node;
    const YAML::Node child = parent.IsSequence() ? parent[std::stoul(key)] : parent[key];
    if (!child) return std::nullopt;
    node.reset(child);
  }
  return node;
}

void flatten(const YAML::Node& node, std::vector<double>& numbers) {  // NOLINT(misc-no-recursion)
  if (node.IsScalar()) return numbers.push_back(node.as<double>());
  for (const auto& child : node) flatten(child, numbers);
}

}  // namespace

std::string data_path(const std::string& relative) {
  const char* folder = std::getenv("TREFOIL_TEST_DATA");  // NOLINT(concurrency-mt-unsafe)
  return std::string(folder != nullptr ? folder : TREFOIL_TEST_DATA) + "/" + relative;
}

std::string read_bytes(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw IoError("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::vector<double> read_npy(const std::string& name) {
  const std::string bytes = read_bytes(data_path("components/" + name + ".npy"));
  const std::size_t start = bytes.find('\n', 10) + 1;  // ten binary bytes, then a line of text
  std::vector<double> numbers((bytes.size() - start) / sizeof(double));
  std::memcpy(numbers.data(), &bytes[start], numbers.size() * sizeof(double));
  return numbers;
}

bool has_component(const std::string& path) { return find_component(path).has_value(); }

std::vector<double> component_list(const std::string& path) {
  const auto node = find_component(path);
  if (!node) throw InputError("values.yaml has no " + path);
  std::vector<double> numbers;
  flatten(*node, numbers);
  return numbers;
}

double component_value(const std::string& path) { return component_list(path).at(0); }

std::complex<double> component_complex(const std::string& path) {
  const std::vector<double> parts = component_list(path);
  return {parts.at(0), parts.at(1)};
}

}  // namespace trefoil::test
