#include <benchmark/benchmark.h>

#include <chrono>
#include <sstream>
#include <vector>

#include "cli/sweep/sweep.h"

namespace fakefleet {
namespace {

// Sixteen stored runs of a busy week.
double SweepSeconds(const char* threads) {
  const Arguments arguments{.operands = {FAKEFLEET_SOURCE_DIR "/scenarios/examples/training-week.yaml"},
                            .flags = {{"jobs", {threads}}, {"no-db", {}}, {"shard", {"none"}}}};
  const std::vector<SweepCase> cases{{.number = 0, .settings = {"policy=gang+topology"}},
                                     {.number = 1, .settings = {"policy=gang+binpack"}}};
  std::ostringstream ignored;
  const Console console{.out = &ignored, .err = &ignored};
  const auto start = std::chrono::steady_clock::now();
  const SweepInput input(arguments, console);
  Sweep(arguments, console, input, {.kind = "compare", .question = "{}", .cases = cases.size(), .default_seeds = 8})
      .Run(cases);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The target for `ratio` is at most 0.6, given two idle cores.
void SweepTwoThreadsAgainstOne(benchmark::State& state) {
  double one = 0;
  double two = 0;
  for ([[maybe_unused]] auto _ : state) {
    one += SweepSeconds("1");
    two += SweepSeconds("2");
  }
  state.counters["ratio"] = two / one;
}
BENCHMARK(SweepTwoThreadsAgainstOne)->Unit(benchmark::kSecond)->UseRealTime();

}  // namespace
}  // namespace fakefleet
