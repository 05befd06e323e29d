// Runs the commands of docs/tutorial.md as they stand there, but with a tenth of each count.
#include <fmt/core.h>
#include <fmt/ranges.h>

#include <regex>

#include "support/data.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

std::string shell_blocks(const std::string& page) {
  std::string script;
  bool is_inside = false;
  for (const std::string& line : lines_of(page)) {
    if (line.starts_with("```")) {
      is_inside = line == "```sh";
    } else if (is_inside) {
      script += line + "\n";
    }
  }
  return script;
}

// A count loses its last zero, so conf.0090 becomes conf.0009. Space shrinks from 4^3 to 2^3.
std::string scaled_down(std::string script) {
  const std::regex count(R"(((trajectories|thermalise|every)(: |=)|--cut |--budget |,)(\d+)0(?=\D))");
  script = std::regex_replace(script, count, "$1$4");
  script = std::regex_replace(script, std::regex(R"(conf\.(\d{3})0)"), "conf.0$1");
  return std::regex_replace(script, std::regex(R"(size: \[4, 4, 4,)"), "size: [2, 2, 2,");
}

using Tutorial = ChainTest;

TEST_F(Tutorial, ItsCommandsLeadFromAHotStartToAScanAndAReweighting) {
  const std::string as_trefoil = fmt::format(
      R"(trefoil() {{ case $1 in run | tune | measure) set -- "$@" {} ;; esac; "$PROGRAM" "$@"; }})",
      fmt::join(backend_options(), " "));
  const std::string commands = scaled_down(shell_blocks(read_file(data_path("../../docs/tutorial.md"))));
  const Outcome outcome = execute({{"bash", "-ec", as_trefoil + "\n" + commands}, {"PROGRAM=" + program()}});
  ASSERT_TRUE(ends_with(outcome, 0, {"thermalising", "continuing the chain in main at trajectory 2"}));
  EXPECT_EQ(trajectories_in("main"), 10);
  EXPECT_TRUE(std::filesystem::exists(folder / "main/report.html"));
  // The lines that the page tells its reader to look at.
  for (const char* line :
       {"exp(-dH)", "acceptance", "Thermalisation", "Rational range", "pcac_mass", "Replicas", "kappa_c",
        "reweighting/up/plaquette", "reweighting/up/pcac_mass", "reweighting/up/effective_samples"}) {
    EXPECT_GT(occurrences(outcome.output, line), 0) << line << " is not in:\n" << outcome.output;
  }
}

}  // namespace
}  // namespace trefoil::test
