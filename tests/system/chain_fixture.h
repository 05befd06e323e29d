// A scratch folder with two small inputs, and the means to run and compare chains in it.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>

#include "io/file.h"
#include "system/process.h"

namespace trefoil::test {

struct JobOptions {
  std::string output = "out";
  Words settings{};  // KEY=VALUE
  int ranks = 1;
};

// By file or series.
using Contents = std::map<std::string, std::string>;

class ChainTest : public testing::Test {
 protected:
  // Nf = 2+1+1 with every monitor, and a pure gauge theory with those that it can have. Both keep conf.NNNN.
  static constexpr const char* quarks = "quarks.yaml";
  static constexpr const char* gauge = "gauge.yaml";
  static constexpr const char* tiny = "lattice.size=[2,2,2,4]";
  static constexpr const char* endless = "run.trajectories=1000000";

  ChainTest();

  static std::string length(int trajectories) { return "run.trajectories=" + std::to_string(trajectories); }
  static Launch job(const std::string& input, const JobOptions& options);
  Outcome execute(const Launch& launch) const { return Process(folder.path(), launch).finish(); }
  Outcome trefoil(const Words& arguments) const { return execute({Words{program()} + arguments}); }
  Outcome run(const std::string& input, const JobOptions& options) const {
    return execute(job(input, options));
  }

  // The rows of a text file, less its comments.
  std::vector<Words> rows(const std::string& file) const;
  int trajectories_in(const std::string& output) const;
  std::string links_of(const std::string& file) const;
  // What a chain has produced, less its timings: texts, links and series.
  Contents results(const std::string& output) const;
  // The bytes of every file but the log and the lock.
  Contents files(const std::string& output) const;
  // That a chain of `input` which is run in one job of one rank gives the results in `output`.
  void expect_unbroken(const std::string& input, const std::string& output, const Words& settings = {});
  void flip_bit(const std::string& file, std::int64_t offset) const;

  Scratch folder;
};

testing::AssertionResult ends_with(const Outcome& outcome, int exit_code, const Words& phrases = {});
testing::AssertionResult are_same(const Contents& a, const Contents& b);
int occurrences(const std::string& text, const std::string& phrase);

}  // namespace trefoil::test
