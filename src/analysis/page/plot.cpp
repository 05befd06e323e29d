#include "analysis/page/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/page/markup.h"

namespace trefoil::analysis {
namespace {

// In the units of the SVG's view box.
constexpr double figure_width = 440;
constexpr double figure_height = 210;
constexpr double area_left = 52;
constexpr double area_top = 6;
constexpr double area_width = figure_width - area_left - 14;
constexpr double area_height = figure_height - area_top - 36;
constexpr std::size_t most_points_with_markers = 40;
constexpr std::size_t most_large_dots = 200;

std::string px(double value) { return fmt::format("{:.1f}", value); }
std::string colour_class(int colour) { return fmt::format("c{}", colour % plot_colours); }

// Of the points in one column of pixels, a line needs only the highest and the lowest.
std::vector<std::pair<double, double>> envelope(const std::vector<std::pair<double, double>>& points) {
  std::vector<std::pair<double, double>> kept;
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first, points.end(), [&](const auto& point) {
      return std::floor(point.first) != std::floor(first->first);
    });
    const auto [low, high] = std::ranges::minmax_element(first, end, {}, &std::pair<double, double>::second);
    kept.push_back(*std::min(low, high));
    if (low != high) kept.push_back(*std::max(low, high));
    first = end;
  }
  return kept;
}

std::string steps_through(const std::vector<std::pair<double, double>>& points) {
  std::string steps;
  for (const auto& [x, y] : points) steps += fmt::format("{}{:.1f} {:.1f}", steps.empty() ? 'M' : 'L', x, y);
  return steps;
}

// Tells whether a square of this size is still empty, and fills it.
class Occupancy {
 public:
  explicit Occupancy(double size) : size_(size) {}
  bool claim(double x, double y) {
    return taken_.emplace(std::lround(x / size_), std::lround(y / size_)).second;
  }

 private:
  double size_;
  std::set<std::pair<long, long>> taken_;
};

class Axis {
 public:
  explicit Axis(bool logarithmic) : logarithmic_(logarithmic) {}

  bool shows(double value) const { return std::isfinite(scaled(value)); }

  void include(double value) {
    if (!shows(value)) return;
    low_ = std::min(low_, scaled(value));
    high_ = std::max(high_, scaled(value));
  }

  void pad(double share, double least_span) {
    if (low_ > high_) low_ = high_ = 0;
    if (high_ - low_ <= 1e-9 * std::abs(low_))
      least_span = std::max(least_span, low_ == 0 ? 2 : 0.02 * std::abs(low_));
    const double extra = std::max(share * (high_ - low_), (least_span - (high_ - low_)) / 2);
    low_ -= extra;
    high_ += extra;
  }

  // 0 at the low end and 1 at the high end; held within a few plot sizes.
  double fraction(double value) const {
    return std::clamp((scaled(value) - low_) / (high_ - low_), -20.0, 20.0);
  }

  std::vector<double> ticks(bool whole) const {
    const double span = high_ - low_;
    std::vector<double> ticks;
    if (logarithmic_ && span < 2) {
      for (int decade = static_cast<int>(std::floor(low_)); decade <= high_; ++decade) {
        for (const double digit : {1, 2, 5}) ticks.push_back(digit * std::pow(10.0, decade));
      }
      std::erase_if(ticks, [&](double tick) { return fraction(tick) < 0 || fraction(tick) > 1; });
      return ticks;
    }
    double step = std::pow(10.0, std::floor(std::log10(span / 6)));
    for (const double factor : {2.0, 2.5, 2.0}) {
      if (span / step > 6) step *= factor;
    }
    if (whole || logarithmic_) step = std::max(step, 1.0);
    for (auto k = std::llround(std::ceil(low_ / step)); static_cast<double>(k) * step <= high_; ++k) {
      const double tick = static_cast<double>(k) * step;
      ticks.push_back(logarithmic_ ? std::pow(10.0, tick) : tick);
    }
    return ticks;
  }

 private:
  double scaled(double value) const { return logarithmic_ ? std::log10(value) : value; }

  bool logarithmic_;
  double low_ = INFINITY;
  double high_ = -INFINITY;
};

class Canvas {
 public:
  explicit Canvas(const Plot& plot) : plot_(plot), x_(false), y_(plot.logarithmic) {
    for (const Curve& curve : plot.curves) include(curve);
    if (plot.reference) y_.include(*plot.reference);
    x_.pad(0.025, 0);
    y_.pad(0.08, plot.logarithmic ? 1 : 0);
  }

  void draw(Element svg) const {
    draw_axes(svg);
    // An inner SVG clips its content.
    Element area = svg.add(
        "svg",
        {{"x", px(area_left)}, {"y", px(area_top)}, {"width", px(area_width)}, {"height", px(area_height)}});
    const auto is_cut = [&](const Curve& curve) { return !curve.x.empty() && curve.x.front() < plot_.cut; };
    if (plot_.cut && std::ranges::any_of(plot_.curves, is_cut))
      rectangle(area, "cut", 0, 0, x(*plot_.cut), area_height);
    if (plot_.reference) horizontal(area, "reference", 0, area_width, y(*plot_.reference));
    for (const Curve& curve : plot_.curves)
      draw_curve(area.add("g", {{"class", colour_class(curve.colour)}}), curve);
    Occupancy marked(2);
    for (const Mark& mark : plot_.marks) {
      if (!marked.claim(x(mark.at), 0)) continue;
      area.add("path", {{"class", "mark"}, {"d", fmt::format("M{:.1f} 0V{}", x(mark.at), area_height)}})
          .add("title")
          .text(mark.text);
    }
    if (const auto& band = plot_.band) {
      if (band->error > 0) {
        rectangle(area, "band", x(band->from), y(band->value + band->error), x(band->to),
                  y(band->value - band->error));
      }
      horizontal(area, "mean", x(band->from), x(band->to), y(band->value));
    }
  }

 private:
  void include(const Curve& curve) {
    const bool reaches_cut = plot_.cut && !curve.x.empty() && curve.x.back() >= *plot_.cut;
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
      x_.include(curve.x[i]);
      if ((reaches_cut && curve.x[i] < *plot_.cut) || std::abs(curve.y[i]) > plot_.y_limit.value_or(INFINITY))
        continue;
      y_.include(curve.y[i]);
      if (curve.errors.empty()) continue;
      y_.include(curve.y[i] - curve.errors[i]);
      y_.include(curve.y[i] + curve.errors[i]);
    }
  }

  double x(double value) const { return area_width * x_.fraction(value); }
  double y(double value) const { return area_height * (1 - y_.fraction(value)); }

  static void path(Element parent, const std::string& kind, const std::string& steps) {
    if (!steps.empty()) parent.add("path", {{"class", kind}, {"d", steps}});
  }
  static void horizontal(Element parent, const char* kind, double from, double to, double height) {
    path(parent, kind, fmt::format("M{:.1f} {:.1f}H{:.1f}", from, height, to));
  }
  static void rectangle(Element parent, const char* kind, double left, double top, double right,
                        double bottom) {
    path(parent, kind, fmt::format("M{0:.1f} {1:.1f}H{2:.1f}V{3:.1f}H{0:.1f}Z", left, top, right, bottom));
  }

  void draw_axes(Element svg) const {
    for (const double tick : y_.ticks(false)) {
      horizontal(svg, "grid", area_left, area_left + area_width, area_top + y(tick));
      svg.add("text", {{"class", "end"}, {"x", px(area_left - 6)}, {"y", px(area_top + y(tick) + 3.5)}})
          .text(fmt::format("{:.6g}", tick));
    }
    const double bottom = area_top + area_height;
    horizontal(svg, "axis", area_left, area_left + area_width, bottom);
    for (const double tick : x_.ticks(plot_.whole_x)) {
      path(svg, "axis", fmt::format("M{:.1f} {:.1f}v4", area_left + x(tick), bottom));
      svg.add("text", {{"class", "middle"}, {"x", px(area_left + x(tick))}, {"y", px(bottom + 16)}})
          .text(fmt::format("{:.9g}", tick));
    }
    svg.add("text", {{"class", "middle"}, {"x", px(area_left + area_width / 2)}, {"y", px(bottom + 31)}})
        .text(plot_.x_label);
  }

  bool is_spike(double value) const { return plot_.y_limit && !(std::abs(value) <= *plot_.y_limit); }

  void draw_spikes(Element group, const Curve& curve) const {
    Occupancy spiked(4);
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
      const bool low = curve.y[i] < 0;
      const double edge = low ? area_height : 0;
      if (is_spike(curve.y[i]) && spiked.claim(x(curve.x[i]), edge)) {
        path(group, "spike", fmt::format("M{:.1f} {:.1f}l3.5 {}h-7Z", x(curve.x[i]), edge, low ? -6 : 6));
      }
    }
  }

  void draw_curve(Element group, const Curve& curve) const {
    draw_spikes(group, curve);
    std::vector<std::pair<double, double>> points;
    Occupancy dotted(curve.x.size() <= most_large_dots ? 0.1 : 2.2);
    std::string dots;
    std::string whiskers;
    const bool has_dots = curve.stroke == Stroke::dots ||
                          (curve.stroke == Stroke::line && curve.x.size() <= most_points_with_markers);
    for (std::size_t i = 0; i < curve.x.size(); ++i) {
      if (is_spike(curve.y[i]) || !y_.shows(curve.y[i])) continue;
      const double across = x(curve.x[i]);
      const double down = y(curve.y[i]);
      if (curve.stroke == Stroke::columns) {
        const double half =
            0.45 * (x(curve.x.back()) - x(curve.x.front())) / static_cast<double>(curve.x.size() - 1);
        rectangle(group, "column", across - half, down, across + half, y(0));
      }
      points.emplace_back(across, down);
      const bool is_in_view = down > -5 && down < area_height + 5;
      if (has_dots && is_in_view && dotted.claim(across, down))
        dots += fmt::format("M{:.1f} {:.1f}h0", across, down);
      if (!curve.errors.empty() && curve.errors[i] > 0) {
        whiskers += fmt::format("M{:.1f} {:.1f}V{:.1f}", across, y(curve.y[i] - curve.errors[i]),
                                y(curve.y[i] + curve.errors[i]));
      }
    }
    const std::string line = steps_through(envelope(points));
    path(group, "line", whiskers);
    if (curve.stroke == Stroke::line) path(group, "line", line);
    if (curve.stroke == Stroke::faint_line) path(group, "line faint", line);
    if (curve.stroke == Stroke::dashed) {
      path(group, "line dashed",
           curve.x.size() == 1 ? fmt::format("M0 {:.1f}H{}", y(curve.y[0]), area_width) : line);
    }
    path(group, curve.x.size() <= most_large_dots ? "dots" : "dots small", dots);
  }

  const Plot& plot_;
  Axis x_;
  Axis y_;
};

void draw_bars(const std::vector<Bar>& bars, Element svg) {
  constexpr double start = 125;
  constexpr double longest = figure_width - start - 135;
  const double pitch = std::min(26.0, figure_height / static_cast<double>(bars.size()));
  const double largest = std::ranges::max(bars, {}, &Bar::value).value;
  double total = 0;
  for (const Bar& bar : bars) total += bar.value;
  double middle = pitch / 2;
  for (const Bar& bar : bars) {
    const std::string amount =
        bar.value < 100 ? fmt::format("{:.3g}", bar.value) : fmt::format("{:.0f}", bar.value);
    const double length = largest > 0 ? longest * bar.value / largest : 0;
    svg.add("text", {{"class", "end"}, {"x", px(start - 8)}, {"y", px(middle + 3.5)}}).text(bar.name);
    svg.add("rect", {{"class", "bar " + colour_class(bar.colour)},
                     {"x", px(start)},
                     {"y", px(middle - 0.32 * pitch)},
                     {"width", px(length)},
                     {"height", px(0.64 * pitch)},
                     {"rx", "2"}});
    svg.add("text", {{"x", px(start + length + 6)}, {"y", px(middle + 3.5)}})
        .text(fmt::format("{} ({:.0f} %)", amount, total > 0 ? 100 * bar.value / total : 0));
    middle += pitch;
  }
}

}  // namespace

Curve::Curve(std::string label, Stroke style, int palette_index, const History& history)
    : name(std::move(label)),
      stroke(style),
      colour(palette_index),
      x(history.trajectories.begin(), history.trajectories.end()),
      y(history.values) {}

void Curve::add(double at, double value) {
  x.push_back(at);
  y.push_back(value);
}

void draw(const Plot& plot, Element parent) {
  Element figure = parent.add("figure");
  Element caption = figure.add("figcaption");
  caption.add("b").text(plot.title);
  caption.add("span").text(plot.caption);
  Element svg = figure.add("svg", {{"viewBox", fmt::format("0 0 {} {}", figure_width, figure_height)},
                                   {"role", "img"},
                                   {"aria-label", plot.title}});
  if (plot.bars.empty()) {
    Canvas(plot).draw(svg);
  } else {
    draw_bars(plot.bars, svg);
  }
  Element legend = figure.add("div", {{"class", "legend"}});
  for (const Curve& curve : plot.curves) {
    if (!curve.name.empty()) legend.add("span", {{"class", colour_class(curve.colour)}}).text(curve.name);
  }
  if (!plot.marks.empty()) legend.add("span", {{"class", "change"}}).text("the input changed");
}

}  // namespace trefoil::analysis
