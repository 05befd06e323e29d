#include "analysis/ensemble/report.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/ensemble/findings.h"

namespace trefoil::analysis {
namespace {

using Json = nlohmann::ordered_json;

std::string dumped(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// What is not a number becomes null.
Json json_of(const Estimate& estimate) {
  return {{"value", estimate.value}, {"error", estimate.error}, {"tau_int", estimate.tau_int}};
}

Json json_of(const Result& result) {
  Json json = json_of(result.estimate);
  json["samples"] = result.estimate.samples;
  if (const auto& fit = result.fit) {
    json["fit"] = {{"first", fit->range.first},
                   {"last", fit->range.last},
                   {"chi2", fit->chi_squared},
                   {"dof", fit->degrees_of_freedom()},
                   {"expected_chi2", fit->expected}};
  }
  return json;
}

Json json_of(const Scan& scan, const std::vector<Ensemble>& ensembles) {
  Json points = Json::array();
  for (const ScanPoint& point : scan.points) {
    Json chains = Json::array();
    for (const Replica& replica : ensembles[point.ensemble].replicas) chains.push_back(replica.name);
    points.push_back({{"kappa", point.kappa},
                      {"pcac_mass", json_of(point.mass)},
                      {"reweighted", point.is_reweighted},
                      {"chains", chains}});
  }
  return {{"kappa_c", scan.critical_kappa ? json_of(*scan.critical_kappa) : Json()},
          {"next_kappa", scan.critical_kappa ? Json(scan.next_kappa) : Json()},
          {"slope", json_of(scan.slope)},
          {"intercept", scan.intercept},
          {"chi2", scan.chi_squared},
          {"dof", scan.points.size() - 2},
          {"points", points}};
}

std::string table_of(const Summary& summary) {
  std::size_t width = 11;
  for (const Result& result : summary.results) width = std::max(width, result.key.size());
  constexpr std::string_view columns = "{:<{}} {:<19} {:<13} {}\n";
  std::string text = fmt::format(columns, "observable", width, "mean", "tau_int", "samples");
  for (const Result& result : summary.results) {
    text += fmt::format(columns, result.key, width, result.mean(), result.tau_int(), result.estimate.samples);
  }
  return text;
}

std::string table_of(const Scan& scan) {
  constexpr std::string_view columns = "{:<13} {:<13} {}{}\n";
  std::string text = fmt::format(columns, "kappa", "1/(2 kappa)", "m_PCAC", "");
  for (const ScanPoint& point : scan.points) {
    text += fmt::format(columns, point.kappa, fmt::format("{:.7f}", 1 / (2 * point.kappa)), point.mass.mean(),
                        point.is_reweighted ? ", reweighted" : "");
  }
  if (const auto& critical = scan.critical_kappa) {
    text += fmt::format("kappa_c       {}\nnext_kappa    {}\n", with_error(critical->value, critical->error),
                        scan.next_kappa);
  }
  return text;
}

}  // namespace

std::string Report::describe_cuts(std::size_t ensemble) const {
  std::string text;
  for (const Replica& chain : ensembles[ensemble].replicas) {
    const std::vector<std::int64_t> all = chain.trajectories();
    const auto first = std::ranges::lower_bound(all, chain.cut);
    text += fmt::format("{}{}Means over {} of {} trajectories, numbers {} to {}; the suggested cut is {}.",
                        text.empty() ? "" : "\n", has_several_chains() ? "[" + chain.name + "] " : "",
                        all.end() - first, all.size(), *first, all.back(), chain.suggested_cut);
  }
  if (const auto& plateau = summaries[ensemble].plateau) {
    text += fmt::format(" Masses from t = {} to {}.", plateau->first, plateau->last);
  }
  return text;
}

Report make_report(std::vector<ChainData> folders, const ReportOptions& options) {
  Report report;
  report.ensembles = sort_into_ensembles(std::move(folders));
  for (const Ensemble& ensemble : report.ensembles) report.summaries.push_back(summarise(ensemble, options));
  report.scan = fit_scan(report.summaries, report.findings);
  for (std::size_t e = 0; e < report.ensembles.size(); ++e) {
    report.findings.include(
        examine(report.ensembles[e], report.summaries[e],
                {.chain = report.has_several_chains(), .ensemble = report.ensembles.size() > 1}));
  }
  std::ranges::stable_sort(report.findings, {}, &Finding::status);
  return report;
}

std::string report_text(const Report& report) {
  std::string text;
  for (std::size_t e = 0; e < report.ensembles.size(); ++e) {
    if (report.ensembles.size() > 1) text += report.ensembles[e].name() + "\n";
    text += report.describe_cuts(e) + "\n\n" + table_of(report.summaries[e]) + "\n";
  }
  if (report.scan) text += table_of(*report.scan) + "\n";
  for (const Finding& finding : report.findings) {
    text += fmt::format("{:<9}{}: {}\n", status_name(finding.status), finding.topic, finding.text);
  }
  return printable(text);
}

std::string report_json(const Report& report) {
  Json observables = Json::object();
  for (std::size_t e = 0; e < report.ensembles.size(); ++e) {
    const std::string prefix = report.ensembles.size() > 1 ? report.ensembles[e].name() + "/" : "";
    for (const Result& result : report.summaries[e].results)
      observables[prefix + result.key] = json_of(result);
  }
  if (report.scan && report.scan->critical_kappa)
    observables["kappa_c"] = json_of(*report.scan->critical_kappa);
  Json findings = Json::array();
  for (const Finding& finding : report.findings) {
    findings.push_back(
        {{"status", status_name(finding.status)}, {"topic", finding.topic}, {"text", finding.text}});
  }
  Json json{{"format", report_format_version}, {"observables", observables}, {"findings", findings}};
  if (report.scan) json["scan"] = json_of(*report.scan, report.ensembles);
  return dumped(json, 2) + "\n";
}

std::string printable(const std::string& text) {
  std::string plain;
  for (const char c : text) {
    const bool is_control = (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') || c == '\x7f';
    plain += is_control ? "\uFFFD" : std::string(1, c);
  }
  return Json::parse(dumped(plain, -1)).get<std::string>();
}

}  // namespace trefoil::analysis
