// Keys that several types of term have.
#pragma once

#include "hmc/term_type.h"
#include "solvers/solver_keys.h"

namespace trefoil::config {

constexpr int max_levels = 10;

Key level_key(MonomialSpec& spec);
Key trace_log_key(MonomialSpec& spec, const KeyContext& context);

enum class QuarkUse { plain, ratio, rational };
Key quark_key(MonomialSpec& spec, const KeyContext& context, QuarkUse use);

}  // namespace trefoil::config
