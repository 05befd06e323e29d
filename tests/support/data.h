// The files under tests/data, or under $TREFOIL_TEST_DATA if that is set.
#pragma once

#include <complex>
#include <string>
#include <vector>

namespace trefoil::test {

std::string data_path(const std::string& relative);

std::string read_bytes(const std::string& path);

// The doubles of components/NAME.npy; a complex number is two of them.
std::vector<double> read_npy(const std::string& name);

// Entries of components/values.yaml by dotted path, such as "gauge.action.Iwasaki" or "zolotarev.0.mu".
double component_value(const std::string& path);
std::complex<double> component_complex(const std::string& path);
std::vector<double> component_list(const std::string& path);  // nested lists are flattened
bool has_component(const std::string& path);

}  // namespace trefoil::test
