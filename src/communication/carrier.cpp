#include "communication/carrier.h"

#include <array>
#include <string>

#include "device/backend.h"
#include "profile/tree.h"

namespace trefoil {

const char* name(Transport transport) {
  const std::array names{"peer copies", on_gpu() ? "CUDA-aware MPI" : "MPI", "staging on the host", "NCCL"};
  return names.at(static_cast<std::size_t>(transport));
}

int exchange_leaf() {
  static const std::string leaf = "halo exchange";
  return profile::leaf(leaf, profile::Category::communication);
}

int sum_leaf() {
  static const std::string leaf = "global sum";
  return profile::leaf(leaf, profile::Category::communication);
}

int gather_leaf() {
  static const std::string leaf = "gather";
  return profile::leaf(leaf, profile::Category::communication);
}

}  // namespace trefoil
