#include "system/process.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "io/file.h"

namespace trefoil::test {
namespace {

constexpr std::chrono::minutes hang_limit{20};

std::string setting(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

// Open MPI refuses root, and more ranks than cores, unless told. Its probe for networks takes a while.
const Words usual_environment{"OMP_NUM_THREADS=1",
                              "OMP_WAIT_POLICY=passive",
                              "OMPI_ALLOW_RUN_AS_ROOT=1",
                              "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                              "OMPI_MCA_rmaps_base_oversubscribe=1",
                              "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
                              "OMPI_MCA_hwloc_base_binding_policy=none",
                              "OMPI_MCA_mpi_yield_when_idle=1",
                              "OMPI_MCA_odls_base_sigkill_timeout=0",
                              "OMPI_MCA_pml=ob1",
                              "SLURM_JOB_END_TIME="};

}  // namespace

Words words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

bool is_long_test() { return std::getenv("TREFOIL_TEST_LONG") != nullptr; }

std::string program() { return std::filesystem::absolute(setting("TREFOIL_TEST_PROGRAM", TREFOIL_PROGRAM)); }

Words backend_options() {
  Words options{"--backend", setting("TREFOIL_TEST_BACKEND", "cpu")};
  if (options.back() == "cuda") options.emplace_back("--share-gpu");  // a test may have more ranks than GPUs
  return options + words_of(setting("TREFOIL_TEST_FLAGS", ""));
}

Words launcher(int ranks) {
  return words_of(setting("TREFOIL_TEST_MPIRUN", "mpirun")) + Words{"-n", std::to_string(ranks)};
}

Process::Process(const std::filesystem::path& working_folder, const Launch& launch) {
  Words command = Words{"env"} + usual_environment + launch.environment + launch.command;
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const int output = open((streams_ / "output").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  const int errors = open((streams_ / "log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  pid_ = fork();
  if (pid_ == 0) {
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (launch.obeys_permissions) prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
    if (launch.file_size_limit) {
      const auto bytes = static_cast<rlim_t>(*launch.file_size_limit);
      const rlimit limit{bytes, bytes};
      setrlimit(RLIMIT_FSIZE, &limit);
    }
    if (chdir(working_folder.c_str()) == 0) execvp(arguments[0], arguments.data());
    _exit(127);
  }
  close(output);
  close(errors);
  if (pid_ < 0) throw std::runtime_error("cannot start a process");
}

Process::~Process() {
  if (outcome_) return;
  signal_ranks(SIGKILL);
  kill(pid_, SIGTERM);
  waitpid(pid_, nullptr, 0);
}

std::string Process::log() const { return read_file(streams_ / "log"); }

bool Process::has_ended() {
  int status = 0;
  rusage usage{};
  if (!outcome_ && wait4(pid_, &status, WNOHANG, &usage) == pid_) {
    outcome_ = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                read_file(streams_ / "output"), log(), usage.ru_maxrss};
  }
  return outcome_.has_value();
}

bool Process::wait_until(const std::function<bool()>& condition) {
  const auto limit = std::chrono::steady_clock::now() + hang_limit;
  while (!has_ended()) {
    if (condition()) return true;
    if (std::chrono::steady_clock::now() > limit) throw std::runtime_error("the program hangs:\n" + log());
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return false;
}

bool Process::wait_for_log(const std::string& text) {
  return wait_until([&] { return log().find(text) != std::string::npos; });
}

Outcome Process::finish() {
  wait_until([] { return false; });
  return outcome_.value_or(Outcome{});
}

std::vector<pid_t> Process::ranks() const {
  std::vector<pid_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    std::string stat;  // "PID (NAME) STATE PARENT ..."
    std::getline(std::ifstream(entry.path() / "stat"), stat);
    const Words after_name = words_of(stat.substr(stat.rfind(')') + 1));
    if (after_name.size() > 1 && after_name[1] == std::to_string(pid_)) children.push_back(std::stoi(stat));
  }
  return children.empty() ? std::vector{pid_} : children;
}

void Process::signal_ranks(int signal) const {
  if (outcome_) return;
  for (const pid_t rank : ranks()) kill(rank, signal);
}

}  // namespace trefoil::test
