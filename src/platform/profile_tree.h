// How the back ends feed the profile.
#pragma once

#include <cstddef>
#include <string>

#include "platform/profile.h"

namespace trefoil::profile {

constexpr int max_nodes = 16384;

// The node of this name under the current scope. `name` must be a static: it is matched by address first.
int leaf(const std::string& name, Category category);
void add_call(int node, double seconds);
void add_transfer(Category direction, std::size_t bytes, double seconds);

// What one launch of a kernel has declared.
void add_cost(int node, double bytes, double flops);

}  // namespace trefoil::profile
