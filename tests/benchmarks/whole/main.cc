#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <functional>

#include "tests/benchmarks/whole/dump_cases.h"
#include "tests/benchmarks/whole/hard_cases.h"
#include "tests/benchmarks/whole/process.h"

// Runs the real program on each hard case at two sizes, and prints how its cost grows.
//   whole_benchmarks [CASE...]          measure
//   whole_benchmarks --show CASE        print the larger scenario, to profile it
namespace fakefleet {
namespace {

Cost Measure(const Workbench& bench, const HardCase& hard, int size, int repeats) {
  bench.Write("scenario.yaml", hard.scenario(size));
  Cost least;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const Cost cost = bench.Run({"run", "scenario.yaml", "--json"});
    bench.Remove("fakefleet.db");
    if (repeat == 0 || cost.cpu_s < least.cpu_s) least = cost;
    if (cost.cpu_s > 2) break;
  }
  return least;
}

void Report(const HardCase& hard) {
  const Workbench bench;
  const Cost small = Measure(bench, hard, 1, 3);
  const Cost large = Measure(bench, hard, 10, 2);
  fmt::print("{:<20} {:>6.2f} s {:>5.0f} MiB {:>7.1f}x {:>7.1f}x   {}\n", hard.name, large.cpu_s, large.peak_mib,
             large.cpu_s / small.cpu_s, large.peak_mib / small.peak_mib, hard.at_full_size);
  static_cast<void>(std::fflush(stdout));
}

int Main(const std::vector<std::string>& words) {
  const auto is_named = [&](const std::string& word) { return std::ranges::find(words, word) != words.end(); };
  if (!is_named("--show")) fmt::print("{:<20} {:>8} {:>9} {:>17}\n", "case", "CPU", "peak", "over a tenth of it");
  int status = 0;
  const auto run_if_wanted = [&](const std::string& name, const std::function<void()>& run) {
    if (!words.empty() && !is_named(name)) return;
    try {
      run();
    } catch (const std::exception& error) {
      fmt::print("{:<20} {}\n", name, error.what());
      status = 1;
    }
  };
  for (const HardCase& hard : HardCases()) {
    run_if_wanted(hard.name, [&] { is_named("--show") ? fmt::print("{}", hard.scenario(10)) : Report(hard); });
  }
  if (is_named("--show")) return status;
  for (const DumpCase& dump : DumpCases()) run_if_wanted(dump.name, [&] { dump.report(dump.name); });
  return status;
}

}  // namespace
}  // namespace fakefleet

int main(int argc, char** argv) {
  return fakefleet::Main({argv + 1, argv + argc});
}  // NOLINT(bugprone-exception-escape)
