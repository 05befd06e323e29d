// The measurements that depend on the choice of quarks, each with the settings under which it was made.
#pragma once

#include <string>
#include <vector>

#include "dirac/parameters.h"
#include "results/history.h"

namespace trefoil {

struct Input;
struct RunFile;

// What a row holds. Correlators are folded, so they run over the distances 0 to T/2.
enum class SeriesKind {
  correlators,   // PP, then PA
  meson,         // pp; if it is smeared, then pp with a local sink too
  meson_matrix,  // the symmetrised 4 x 4 matrix of each distance
  low_modes,     // the lowest eigenvalue
  reweighting,   // ln w, and the relative error of w
};

struct SeriesSettings {
  SeriesKind kind = SeriesKind::correlators;
  std::string name = "correlators";  // as in run.h5, such as "mesons/kaon"
  std::vector<Quark> quarks{};     // valence quarks, or a reweighting's targets; none if the folder is silent
  std::vector<Quark> simulated{};  // the quarks that those targets replace
  std::string smearing{};          // in words; empty if there is none

  bool operator==(const SeriesSettings& other) const;
  std::string description() const;
};

struct QuarkSeries {
  SeriesSettings settings;
  Samples samples;
};

// A monitor whose settings changed between jobs gives a series for each of them, the newest first. `inputs`
// are those of the file's jobs. `correlators`, from the text files, take the place of the file's unless
// empty.
std::vector<QuarkSeries> read_quark_series(const RunFile& file, const std::vector<Input>& inputs,
                                           const Samples& correlators);

// Equal operators, whatever their names. A parameter that is not known, NaN, equals only another such.
bool same_operator(const Quark& a, const Quark& b);

// "kappa 0.14, csw 1.74, mu 0.0053"
std::string describe_quark(const Quark& quark);

}  // namespace trefoil
