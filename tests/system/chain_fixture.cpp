#include "system/chain_fixture.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/ildg.h"
#include "results/run_file.h"

namespace trefoil::test {
namespace {

// Small lattices and heavy quarks, for speed.
constexpr const char* quark_input = R"(
lattice: {size: [2, 2, 4, 4]}
action:
  gauge: {type: iwasaki, beta: 2.0}
  quarks:
    light: {kappa: 0.1, csw: 1.2, mu: 1.5}
    heavy: {kappa: 0.1, csw: 1.2, mu_sigma: 3, mu_delta: 0.5, rational: {degree: 3, range: [0.2, 3.5]}}
  monomials:
    - {type: det, quark: light, rho: 0.4, level: 1}
    - {type: ratio, quark: light, rho: [0, 0.4], level: 1}
    - {type: rational, quark: heavy, poles: [0, 2], level: 1}
    - {type: correction, quark: heavy}
integrator:
  length: 0.2
  levels: [{scheme: 2mn, steps: 2}, {scheme: 2mn, steps: 1}]
solver: {tolerance: {force: 1e-5, action: 1e-8}}
run: {trajectories: 3, seed: 11, thermalise: 1, save_every: 2}
monitor:
  forces: {every: 2}
  spectrum: {every: 2}
  reversibility: {every: 5}
  correlators: {every: 2}
  pion_norm: {every: 3}
  flow: {every: 2, step: 0.05, max_time: 0.1}
  polyakov: {every: 1}
  oriented_plaquettes: {every: 1}
)";

constexpr const char* gauge_input = R"(
lattice: {size: [4, 4, 4, 4]}
action: {gauge: {type: wilson, beta: 5.7}}
integrator: {length: 0.5, levels: [{scheme: leapfrog, steps: 6}]}
run: {trajectories: 3, seed: 12, thermalise: 1, save_every: 2}
monitor:
  forces: {every: 1}
  flow: {every: 2, step: 0.05, max_time: 0.1}
  polyakov: {every: 1}
)";

std::string without_seconds(const std::string& output_data) {
  std::string text;
  std::size_t column = 0;
  for (const std::string& line : lines_of(output_data)) {
    Words fields = words_of(line);
    if (line.starts_with('#')) {
      column = std::ranges::find(fields, "seconds") - fields.begin() - 1;
    } else {
      fields.at(column) = "-";
    }
    text += fmt::format("{}\n", fmt::join(fields, " "));
  }
  return text;
}

}  // namespace

ChainTest::ChainTest() {
  write_file(folder / quarks, quark_input);
  write_file(folder / gauge, gauge_input);
}

Launch ChainTest::job(const std::string& input, const JobOptions& options) {
  Words command = Words{program(), "run", input, "--output", options.output} + backend_options();
  for (const std::string& setting : options.settings) command = command + Words{"--set", setting};
  return {options.ranks > 1 ? launcher(options.ranks) + command : command};
}

std::vector<Words> ChainTest::rows(const std::string& file) const {
  std::vector<Words> table;
  for (const std::string& line : lines_of(read_file(folder / file))) {
    if (!line.starts_with('#')) table.push_back(words_of(line));
  }
  return table;
}

int ChainTest::trajectories_in(const std::string& output) const {
  const std::string file = output + "/output.data";
  return std::filesystem::exists(folder / file) ? static_cast<int>(rows(file).size()) : 0;
}

std::string ChainTest::links_of(const std::string& file) const {
  const FieldHeader header = read_ildg_header(folder / file);
  return read_file(folder / file).substr(header.payload_offset, header.payload_bytes());
}

Contents ChainTest::files(const std::string& output) const {
  Contents contents;
  for (const auto& entry : std::filesystem::directory_iterator(folder / output)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("trefoil.") && entry.is_regular_file()) contents[name] = read_file(entry);
  }
  return contents;
}

Contents ChainTest::results(const std::string& output) const {
  Contents contents = files(output);
  std::erase_if(contents, [](const auto& file) {
    const std::string& name = file.first;
    return name == "conf.previous" || name == "run.h5" || name.starts_with("conf.failed.") ||
           name.find(".damaged") != std::string::npos || name.ends_with(".abandoned");
  });
  for (auto& [name, content] : contents) {
    if (name.starts_with("conf.")) content = links_of(std::filesystem::path(output) / name);
    if (name == "output.data") content = without_seconds(content);
  }
  for (const auto& [name, series] : read_run_file(folder / output / "run.h5").series) {
    const std::string values =
        name.ends_with("seconds") ? "" : fmt::format("{}", fmt::join(series.values, " "));
    contents["run.h5:" + name] = fmt::format("{}: {}", fmt::join(series.trajectories, " "), values);
  }
  return contents;
}

void ChainTest::expect_unbroken(const std::string& input, const std::string& output, const Words& settings) {
  std::filesystem::remove_all(folder / "unbroken");
  ASSERT_TRUE(ends_with(run(input, {"unbroken", settings + Words{length(trajectories_in(output))}}), 0));
  EXPECT_TRUE(are_same(results(output), results("unbroken")));
}

void ChainTest::flip_bit(const std::string& file, std::int64_t offset) const {
  std::string bytes = read_file(folder / file);
  bytes.at(offset) ^= 1;
  write_file(folder / file, bytes);
}

testing::AssertionResult ends_with(const Outcome& outcome, int exit_code, const Words& phrases) {
  if (outcome.exit_code != exit_code) {
    return testing::AssertionFailure() << "exit code " << outcome.exit_code << " after:\n" << outcome.log;
  }
  for (const std::string& phrase : phrases) {
    if (occurrences(outcome.log, phrase) > 0) continue;
    return testing::AssertionFailure() << "no '" << phrase << "' in:\n" << outcome.log;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult are_same(const Contents& a, const Contents& b) {
  constexpr std::size_t shown = 400;
  Contents all = a;
  all.insert(b.begin(), b.end());
  std::string report;
  for (const auto& [name, content] : all) {
    if (!a.contains(name) || !b.contains(name)) {
      report += fmt::format("{} is only in the {}\n", name, a.contains(name) ? "first" : "second");
    } else if (content != b.at(name)) {
      report += name.starts_with("conf.") || name == "run.h5"
                    ? name + " differs\n"
                    : fmt::format("{} differs:\n{}\n{}\n", name, content.substr(0, shown),
                                  b.at(name).substr(0, shown));
    }
  }
  return report.empty() ? testing::AssertionSuccess()
                        : testing::AssertionFailure() << report.substr(0, 10 * shown);
}

int occurrences(const std::string& text, const std::string& phrase) {
  int count = 0;
  for (std::size_t at = text.find(phrase); at != std::string::npos; at = text.find(phrase, at + 1)) ++count;
  return count;
}

}  // namespace trefoil::test
