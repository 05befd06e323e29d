#include <csignal>
#include <cstdio>
#include <exception>
#include <new>

#include "command_line.h"
#include "communication/ranks.h"
#include "failure.h"

namespace trefoil {
namespace {

ExitCode run_command_line(int argc, const char* const* argv) {
  try {
    CommonOptions common;
    Command* command = parse_command_line(argc, argv, common);
    const ExitCode code = command != nullptr ? command->run(common) : ExitCode::done;
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw IoError("cannot write standard output");
    return code;
  } catch (const Error& error) {
    return report_failure(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return report_failure(ExitCode::failure, "out of host memory");
  } catch (const std::exception& error) {
    return report_failure(ExitCode::failure, error.what());
  }
}

}  // namespace
}  // namespace trefoil

int main(int argc, char** argv) {
  // A limit on file sizes then fails the write, which names the file, instead of killing the job.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  const trefoil::ranks::World world;
  return static_cast<int>(trefoil::run_command_line(argc, argv));
}
