// Plots, and how they are drawn as SVG. Colours and fonts come from the page's style sheet.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/gamma_method.h"

namespace trefoil::analysis {

class Element;

enum class Stroke { line, faint_line, dashed, dots, columns };

constexpr int plot_colours = 8;
constexpr int alarm_colour = 1;

struct Curve {
  std::string name;  // for the legend, if any
  Stroke stroke = Stroke::line;
  int colour = 0;
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> errors;  // of dots, if any

  Curve(std::string label, Stroke style, int palette_index, const History& history = {});
  void add(double at, double value);
};

// A mean with its error, across part of the plot.
struct Band {
  double value = 0;
  double error = 0;
  double from = 0;
  double to = 0;
};

// A vertical line, whose text shows when the pointer rests on it.
struct Mark {
  double at = 0;
  std::string text;
};

struct Bar {
  std::string name;
  double value = 0;
  int colour = 0;
};

struct Plot {
  std::string title;
  std::string caption;
  std::string x_label = "trajectory";
  bool whole_x = true;
  bool logarithmic = false;
  std::vector<Curve> curves;
  std::vector<Bar> bars;  // instead of curves
  std::vector<Mark> marks;
  std::optional<Band> band;
  std::optional<double> reference;  // a level that is always in view
  std::optional<double> cut;        // what lies before it is shaded, and may run off the scale
  std::optional<double> y_limit;    // larger sizes are marked at the edge instead of setting the scale
};

// Appends a figure to `parent`. Points that the eye could not tell apart are drawn once, so its size is
// bounded.
void draw(const Plot& plot, Element parent);

}  // namespace trefoil::analysis
