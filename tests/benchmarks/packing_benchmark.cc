#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

#include "scenarios/load.h"
#include "sim/simulate.h"

namespace fakefleet {
namespace {

// One experiment on the default Alibaba trace, from reading the files to the last pod.
void PackingExperiment(benchmark::State& state, std::string_view placement) {
  const std::string folder = FAKEFLEET_SOURCE_DIR "/../shared/data/alibaba-2023/";
  if (!std::ifstream(folder + "published.csv")) {
    state.SkipWithError("the Alibaba traces are not beside the repository");
    return;
  }
  const std::string yaml = fmt::format(R"(apiVersion: fakefleet/v1
kind: Scenario
metadata: {{name: packing}}
spec:
  policy: {1}
  controlPlane: ideal
  include: ['{0}openb_node_list_gpu_node.csv']
  workloads: [{{trace: '{0}openb_pod_list_default.csv', saturate: 1.3}}]
)",
                                       folder, placement);
  for ([[maybe_unused]] auto _ : state) {
    std::istringstream text(yaml);
    NullRecorder recorder;
    benchmark::DoNotOptimize(Simulate(Load({.inputs = {"-"}, .standard_input = &text}).scenario, {}, recorder));
  }
}
BENCHMARK_CAPTURE(PackingExperiment, fgd, "fgd")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(PackingExperiment, best_fit, "best-fit")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace fakefleet
