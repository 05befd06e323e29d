// What the monitors hand to the writer of the output folder. It is the same on every rank.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace trefoil {

// One row of a series of run.h5. Its length follows from the settings and the lattice.
struct MeasuredRow {
  std::string name;  // such as "correlators/pp"
  std::vector<double> values;
};

// Text for one of tmLQCD's files.
struct MeasuredText {
  std::string file;
  std::string text;
  bool append = false;  // otherwise the text is the whole file
};

struct Measurement {
  // The one that left the measured field; -1 for a start field before trajectory 0.
  std::int64_t trajectory = 0;
  std::vector<MeasuredRow> rows;
  std::vector<MeasuredText> texts;
};

}  // namespace trefoil
