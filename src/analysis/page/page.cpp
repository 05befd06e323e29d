#include "analysis/page/page.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>
#include <sstream>

#include "analysis/page/figures.h"
#include "analysis/page/markup.h"
#include "results/version.h"

namespace trefoil::analysis {
namespace {

// No child selectors: the writer would escape them.
constexpr const char* style_sheet = R"(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2330; --soft: #5d6878; --rule: #e3e6eb;
  --ok: #187a4b; --note: #5d6878; --unclear: #8a6a00; --warning: #b3470b; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --card: #1b212a; --ink: #e4e8ee; --soft: #9aa5b4; --rule: #2d3541;
    --ok: #55c68d; --note: #9aa5b4; --unclear: #e3c65a; --warning: #ffa05c; } }
.c0 { --c: #2f7ed0; } .c1 { --c: #dd4b39; } .c2 { --c: #e09a12; } .c3 { --c: #1c9e77; }
.c4 { --c: #8d66c9; } .c5 { --c: #d264a5; } .c6 { --c: #35b3c9; } .c7 { --c: #8b949e; }
.ok { --c: var(--ok); } .note { --c: var(--note); } .unclear { --c: var(--unclear); }
.warning { --c: var(--warning); } .change { --c: #8d66c9; }
body { max-width: 1400px; margin: 0 auto; padding: 20px 24px; background: var(--page); color: var(--ink);
  font: 14px/1.45 Inter, system-ui, sans-serif; overflow-wrap: anywhere; }
header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 14px; margin-bottom: 14px; }
h1 { margin: 0; font-size: 24px; }
h2 { margin: 22px 0 8px; font-size: 15px; }
header p { flex-basis: 100%; margin: 0; color: var(--soft); }
header b, .findings b { color: var(--c); }
.top, .plots { display: grid; gap: 12px; }
.top { align-items: start; grid-template-columns: repeat(auto-fit, minmax(min(460px, 100%), 1fr)); }
.plots { grid-template-columns: repeat(auto-fill, minmax(min(360px, 100%), 1fr)); }
.card, figure, details { margin: 0; padding: 12px 14px; background: var(--card); border: 1px solid var(--rule);
  border-radius: 8px; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 3px 12px 3px 0; text-align: left; vertical-align: baseline; overflow-wrap: normal; }
tr + tr { border-top: 1px solid var(--rule); }
th { font-weight: 400; color: var(--soft); }
.means td { font-variant-numeric: tabular-nums; }
.findings th { color: var(--ink); font-weight: 600; }
.findings td + th + td { width: 68%; overflow-wrap: anywhere; }
.card p, footer, figcaption span, .legend { color: var(--soft); font-size: 12px; }
.card p { margin: 8px 0 0; white-space: pre-line; }
.card h2 { margin-top: 0; }
figcaption { margin-bottom: 6px; }
figcaption span { margin-left: 8px; }
.legend span { margin-right: 12px; display: inline-block; }
.legend span::before { content: ''; display: inline-block; width: 9px; height: 9px; margin-right: 5px;
  border-radius: 2px; background: var(--c); }
svg { display: block; fill: none; }
text { fill: var(--soft); font-size: 11px; }
.middle { text-anchor: middle; } .end { text-anchor: end; }
.grid { stroke: var(--rule); } .axis { stroke: var(--soft); } .reference { stroke: var(--soft); stroke-width: .6; }
.line { stroke: var(--c); stroke-width: 1.3; stroke-linejoin: round; }
.faint { stroke-width: .6; opacity: .35; } .dashed { stroke-dasharray: 5 4; }
.dots { stroke: var(--c); stroke-width: 4.5; stroke-linecap: round; } .small { stroke-width: 2.2; opacity: .7; }
.column { fill: var(--c); opacity: .55; } .bar, .spike { fill: var(--c); }
.mark { stroke: #8d66c9; stroke-width: 1.6; stroke-dasharray: 3 2; }
.cut { fill: var(--soft); opacity: .13; } .band { fill: var(--ink); opacity: .14; } .mean { stroke: var(--ink); }
details { margin-bottom: 8px; } summary { cursor: pointer; } pre { overflow-x: auto; font-size: 12px; }
footer { margin-top: 18px; }
)";

std::string title_of(const Report& report) {
  std::vector<std::string> names;
  for (const Ensemble& ensemble : report.ensembles) {
    for (const Replica& chain : ensemble.replicas) names.push_back(chain.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

void add_header(Element header, const Report& report) {
  const auto warnings = std::ranges::count(report.findings, Status::warning, &Finding::status);
  const auto unclear = std::ranges::count(report.findings, Status::unclear, &Finding::status);
  header.add("h1").text(title_of(report));
  if (warnings > 0) {
    header.add("b", {{"class", "warning"}})
        .text(fmt::format("{} warning{}", warnings, warnings == 1 ? "" : "s"));
  }
  if (unclear > 0) header.add("b", {{"class", "unclear"}}).text(fmt::format("{} unclear", unclear));
  if (warnings + unclear == 0) header.add("b", {{"class", "ok"}}).text("Nothing looks wrong");
  for (const Ensemble& ensemble : report.ensembles) {
    std::vector<std::string> facts;
    if (!report.has_several_chains()) {
      const std::vector<std::int64_t> all = ensemble.replicas.front().trajectories();
      facts.push_back(fmt::format("Trajectories {} to {}", all.front(), all.back()));
    }
    if (ensemble.physics) facts.push_back(ensemble.physics->description());
    if (!facts.empty()) header.add("p").text(fmt::format("{}", fmt::join(facts, " · ")));
  }
}

void add_findings(Element card, const Findings& findings) {
  Element table = card.add("table", {{"class", "findings"}});
  for (const Finding& finding : findings) {
    const std::string status(status_name(finding.status));
    Element row = table.add("tr", {{"class", status}});
    row.add("td").add("b").text(status);
    row.add("th").text(finding.topic);
    row.add("td").text(finding.text);
  }
}

void add_scan(Element card, const Scan& scan) {
  card.add("h2").text("The scan");
  Element table = card.add("table", {{"class", "means"}});
  const auto add_row = [&](const std::string& label, const std::string& value) {
    Element row = table.add("tr");
    row.add("td").text(label);
    row.add("td").add("b").text(value);
  };
  for (const ScanPoint& point : scan.points) {
    add_row(fmt::format("PCAC mass at κ = {}{}", point.kappa, point.is_reweighted ? ", reweighted" : ""),
            point.mass.mean());
  }
  if (!scan.critical_kappa) return;
  add_row("Critical κ", with_error(scan.critical_kappa->value, scan.critical_kappa->error));
  add_row("κ to try next", fmt::format("{}", scan.next_kappa));
}

void add_means(Element card, const Report& report, std::size_t ensemble) {
  if (report.ensembles.size() > 1)
    card.add("h2").text(fmt::format("κ = {}", report.ensembles[ensemble].light.kappa));
  Element table = card.add("table", {{"class", "means"}});
  Element heading = table.add("tr");
  heading.add("th");
  heading.add("th").text("mean");
  heading.add("th").text("τ").add("sub").text("int");
  heading.add("th").text("samples");
  for (const Result& result : report.summaries[ensemble].results) {
    Element row = table.add("tr");
    row.add("td").text(result.label);
    row.add("td").add("b").text(result.mean());
    row.add("td").text(result.tau_int());
    row.add("td").text(std::to_string(result.estimate.samples));
  }
  card.add("p").text(report.describe_cuts(ensemble));
}

void add_jobs(Element body, const std::string& heading, const RunDetails& details) {
  if (details.input.empty()) return;
  body.add("h2").text(heading);
  std::string changes;
  for (const auto& [trajectory, lines] : details.changes)
    changes += fmt::format("From trajectory {}:\n{}\n\n", trajectory, lines);
  for (const auto& [title, text] :
       {std::pair{"Changes of the input", changes}, std::pair{"The newest profile", details.profile},
        std::pair{"The newest input", details.input}, std::pair{"Program and machine", details.machine}}) {
    if (text.empty()) continue;
    Element folded = body.add("details");
    folded.add("summary").text(title);
    folded.add("pre").text(text);
  }
}

}  // namespace

std::string report_page(const Report& report) {
  pugi::xml_document document;
  Element html = Element(document.root()).add("html", {{"lang", "en-GB"}});
  Element head = html.add("head");
  head.add("meta", {{"charset", "utf-8"}});
  head.add("meta", {{"name", "viewport"}, {"content", "width=device-width, initial-scale=1"}});
  head.add("title").text(title_of(report) + " · trefoil report");
  head.add("style").text(style_sheet);

  Element body = html.add("body");
  add_header(body.add("header"), report);
  Element top = body.add("div", {{"class", "top"}});
  add_findings(top.add("div", {{"class", "card"}}), report.findings);
  Element tables = top.add("div", {{"class", "top"}});
  if (report.scan) add_scan(tables.add("div", {{"class", "card"}}), *report.scan);
  for (std::size_t e = 0; e < report.ensembles.size(); ++e)
    add_means(tables.add("div", {{"class", "card"}}), report, e);
  for (const Section& section : plan_figures(report)) {
    body.add("h2").text(section.title);
    const Element plots = body.add("div", {{"class", "plots"}});
    for (const Plot& plot : section.plots) draw(plot, plots);
  }
  for (const Ensemble& ensemble : report.ensembles) {
    for (const Replica& chain : ensemble.replicas) {
      add_jobs(body, report.has_several_chains() ? "The jobs · " + chain.name : "The jobs", chain.details);
    }
  }
  body.add("footer").text(fmt::format(
      "Written by {} on {:%Y-%m-%d at %H:%M} UTC. Errors are from the Γ method; τ is in trajectories.",
      version(), fmt::gmtime(std::time(nullptr))));

  std::ostringstream page;
  page << "<!DOCTYPE html>\n";
  document.save(page, "",
                pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  page << '\n';
  return page.str();
}

}  // namespace trefoil::analysis
