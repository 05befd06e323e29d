// Runs the program as a user would. These variables of the environment steer the tests:
//   TREFOIL_TEST_PROGRAM    the executable
//   TREFOIL_TEST_DATA       the folder tests/data
//   TREFOIL_TEST_BACKEND    cpu (the default) or cuda
//   TREFOIL_TEST_FLAGS      more options for `run` and `measure`, such as "--transport staged"
//   TREFOIL_TEST_MPIRUN     the launcher and its options
//   TREFOIL_TEST_LONG       if set, 100 kills, longer chains, larger lattices and more reference runs
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "communication/sums.h"
#include "support/scratch.h"

namespace trefoil::test {

using Words = std::vector<std::string>;

Words words_of(const std::string& text);
Words lines_of(const std::string& text);
Words operator+(Words left, const Words& right);

bool is_long_test();
std::string program();
Words backend_options();
// The launcher's command for one rank or more, to be followed by the program.
Words launcher(int ranks);

struct Launch {
  Words command;
  Words environment{};             // NAME=VALUE
  bool obeys_permissions = false;  // even if the tests run as root
  std::optional<std::int64_t> file_size_limit{};
};

struct Outcome {
  int exit_code = -1;  // 128 + the signal, if one ended it
  std::string output;
  std::string log;
  std::int64_t peak_kibibytes = 0;
};

class Process {
 public:
  Process(const std::filesystem::path& working_folder, const Launch& launch);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  std::string log() const;
  // False if the process ends first. Throws if neither happens for minutes.
  bool wait_until(const std::function<bool()>& condition);
  bool wait_for_log(const std::string& text);
  Outcome finish();

  // The processes that compute: those under the launcher, or else this one.
  std::vector<pid_t> ranks() const;
  void signal_ranks(int signal) const;

 private:
  bool has_ended();

  Scratch streams_;
  pid_t pid_;
  std::optional<Outcome> outcome_;
};

}  // namespace trefoil::test
