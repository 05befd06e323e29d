// The configurations that a call of `measure` names.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "config/input.h"
#include "io/configuration.h"

namespace trefoil {

struct StoredField {
  std::string path;
  FieldHeader header;
};

using StoredFields = std::map<std::int64_t, StoredField>;  // by trajectory

// Collective. A pattern such as conf.* also names checkpoints. One that repeats a conf.NNNN counts once, in
// its higher precision, and the others are left out, unless there is nothing else.
StoredFields choose_fields(const IoGroup& io, const std::vector<std::string>& files, const Extents& size);

// Once for each way in which the input's sea quarks differ from those that the files state.
void warn_of_other_sea_quarks(const Input& input, const StoredFields& fields);

}  // namespace trefoil
