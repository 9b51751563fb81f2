#include <benchmark/benchmark.h>

#include <memory>

#include "sim/core/event_loop.h"
#include "sim/scheduler/index/node_index.h"
#include "sim/scheduler/plain_scan.h"

namespace fakefleet {
namespace {

// Each timer sets another, so the number that are pending stays as given.
void EventLoopHold(benchmark::State& state) {
  EventLoop loop;
  RandomStream random(1, "benchmark");
  TimerKind kind{};
  const auto post = [&] { loop.Post(loop.now() + Duration{1 + random.Below(1ULL << 32)}, kind); };
  kind = loop.Register(Stage::kFinish, [&](TimerSubject) {
    post();
    return true;
  });
  for (std::int64_t pending = 0; pending < state.range(0); ++pending) post();
  for ([[maybe_unused]] auto _ : state) loop.Step();
}
BENCHMARK(EventLoopHold)->Arg(1000)->Arg(100'000);

enum class Way : std::uint8_t { kIndexed, kPlain };

// One decision on a half-full cluster of so many nodes, in which the oldest pod leaves as each new one comes.
void Decision(benchmark::State& state, ControlPlane plane, Way way) {
  const Resources size{{"cpu", {96000}}, {"memory", {1LL << 40}}, {"pods", {110}}, {"nvidia.com/gpu", {8}}};
  const auto nodes = static_cast<std::uint32_t>(state.range(0));
  const Scenario scenario{
      .control_plane = plane,
      .node_groups = {{.name = "gpu", .is_pool = true, .count = nodes, .node = {.allocatable = size}}}};
  const PluginRegistry registry;
  Cluster cluster(scenario, scenario.scheduler, registry.Keys());
  const Container container{.requests = {{"cpu", {8000}}, {"memory", {1LL << 36}}, {"nvidia.com/gpu", {1}}}};
  const ShapeId shape =
      cluster.InternShape(std::make_shared<PodTemplate>(PodTemplate{.containers = {container}}), "default");
  Framework framework(cluster, registry);
  Sampling sampling(cluster.nodes(), scenario.scheduler, plane);
  NodeIndex index(cluster, sampling, RandomStream(1, "benchmark"));
  for (std::size_t count = 0; count < std::size_t{4} * nodes; ++count) {
    const PodId pod = cluster.pods().Add();
    cluster.pods()[pod].shape = shape;
    cluster.Book(pod, *index.Best(framework.For(shape), pod));
  }
  std::size_t turn = 0;
  for ([[maybe_unused]] auto _ : state) {
    const auto pod = IdAt<PodId>(turn++ % cluster.pods().size());
    cluster.Release(pod);
    if (way == Way::kIndexed) {
      cluster.Book(pod, *index.Best(framework.For(shape), pod));
    } else {
      const PlainScan scan(framework.For(shape), cluster, sampling, pod);
      sampling.Advance(scan.examined);
      cluster.Book(pod,
                   scan.sample[static_cast<std::size_t>(std::ranges::max_element(scan.totals) - scan.totals.begin())]);
    }
  }
}
BENCHMARK_CAPTURE(Decision, sampled, ControlPlane::kReal, Way::kIndexed)->Arg(5000)->Arg(100'000);
BENCHMARK_CAPTURE(Decision, sampled_plain, ControlPlane::kReal, Way::kPlain)->Arg(5000);
BENCHMARK_CAPTURE(Decision, every_node, ControlPlane::kIdeal, Way::kIndexed)->Arg(5000)->Arg(100'000);
BENCHMARK_CAPTURE(Decision, every_node_plain, ControlPlane::kIdeal, Way::kPlain)->Arg(5000);

}  // namespace
}  // namespace fakefleet
