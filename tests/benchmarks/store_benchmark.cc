#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <cstdint>

#include "reports/store/sqlite.h"
#include "reports/store/store.h"
#include "tests/benchmarks/scratch_file.h"

namespace fakefleet {
namespace {

constexpr std::uint32_t kNodes = 5000, kGpusPerNode = 8;

// One-GPU pods that arrive 20 ms apart and run for an hour.
void StoreRun(const std::string& path, std::uint32_t pods) {
  RunWriter run{Store(path)};
  run.Record(NodeSeriesRecord{.count = kNodes, .name = "node", .numbered = true});
  run.Record(JobSeriesRecord{.namespace_name = "default", .name = "job", .numbered = true, .kind = "Pod"});
  run.Record(PodSeriesRecord{});
  for (std::uint32_t gpu = 0; gpu < kGpusPerNode; ++gpu) {
    const std::string card = fmt::format("GPU-{}", gpu);
    run.Record(DeviceSetRecord{.id = DeviceSetId{gpu}, .devices = {{"nvidia.com/gpu", card, card}}});
  }
  for (std::uint32_t pod = 0; pod < pods; ++pod) {
    const SimTime arrival{std::chrono::milliseconds{20} * pod};
    run.Record(PodRecord{.copy = pod,
                         .node = NodeId{pod % kNodes},
                         .phase = PodPhase::kSucceeded,
                         .is_whole_job = true,
                         .devices = DeviceSetId{pod / kNodes % kGpusPerNode},
                         .submitted = arrival,
                         .bound = arrival,
                         .finished = arrival + std::chrono::hours{1}});
  }
  run.Commit({}, {});
}

// From no file to a committed run.
void StorePods(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const ScratchFile database("runs.db");
    StoreRun(database.path(), state.range(0));
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(StorePods)->Arg(1)->Arg(40'000)->Arg(1'000'000)->Unit(benchmark::kMillisecond);

void QueryMillionPods(benchmark::State& state, const char* sql) {
  const ScratchFile file("runs.db");
  StoreRun(file.path(), 1'000'000);
  sqlite::Connection database(file.path());
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(database.QueryInteger(sql));
}
BENCHMARK_CAPTURE(QueryMillionPods, allocations, "SELECT count(*) FROM allocations")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(QueryMillionPods, pods, "SELECT count(node) FROM pods")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace fakefleet
