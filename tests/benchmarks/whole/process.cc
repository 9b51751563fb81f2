#include "tests/benchmarks/whole/process.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>

namespace fakefleet {
namespace {

constexpr rlim_t kMostCpuSeconds = 60;

double SecondsOf(timeval time) { return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6; }

}  // namespace

Workbench::Workbench() : folder_(std::filesystem::temp_directory_path() / "fakefleet-bench-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
}

Workbench::~Workbench() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void Workbench::Write(const std::string& name, const std::string& text) const { std::ofstream(PathOf(name)) << text; }

void Workbench::Remove(const std::string& name) const { std::filesystem::remove(PathOf(name)); }

Cost Workbench::Run(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), FAKEFLEET_PROGRAM);
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);

  static_cast<void>(std::fflush(stdout));  // Or the child would print what is buffered a second time.
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) {
    const rlimit limit{kMostCpuSeconds, kMostCpuSeconds};
    if (chdir(folder_.c_str()) != 0 || setrlimit(RLIMIT_CPU, &limit) != 0) _exit(127);
    if (freopen("/dev/null", "w", stdout) == nullptr || freopen("errors", "w", stderr) == nullptr) _exit(127);
    execv(words.front(), words.data());
    _exit(127);
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0) {
    std::ifstream errors(PathOf("errors"));
    throw std::runtime_error("the program failed or ran out of time: " +
                             std::string(std::istreambuf_iterator<char>(errors), {}));
  }
  return {.cpu_s = SecondsOf(usage.ru_utime) + SecondsOf(usage.ru_stime),
          .wall_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          .peak_mib = static_cast<double>(usage.ru_maxrss) / 1024};
}

}  // namespace fakefleet
