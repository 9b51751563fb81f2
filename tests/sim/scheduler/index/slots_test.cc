#include "sim/scheduler/index/slots.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "models/core/random.h"
#include "sim/scheduler/index/neighbour_room.h"

namespace fakefleet {
namespace {

// Four shapes of one app, two for each count of GPUs, come and go on 150 nodes in racks of four.
class Churn : public testing::Test {
 protected:
  Churn() {
    const LabelSelector app{{{.key = "app", .values = {"x"}}}};
    const std::string rack = "fakefleet/rack";
    const auto pod = [](std::int64_t millicores, std::int64_t gpus) {
      return PodTemplate{.labels = {{"app", "x"}},
                         .containers = {{.requests = {{"cpu", {millicores}}, {"nvidia.com/gpu", {gpus}}}}}};
    };
    std::vector<PodTemplate> pods{pod(1000, 1), pod(3000, 1), pod(1000, 4), pod(7000, 4)};
    pods[0].spread = {{.max_skew = 1, .topology_key = rack, .required = true, .selector = app}};
    pods[1].affinity.required = {{.selector = app, .topology_key = rack}};
    pods[2].containers.front().host_ports = {{.port = 80}};
    pods[3].spread = {{.max_skew = 3, .topology_key = rack, .required = true, .selector = app}};
    for (const PodTemplate& each : pods) {
      shapes_.push_back(cluster_.InternShape(std::make_shared<PodTemplate>(each), "default"));
    }
  }

  void Step() {
    const auto node = IdAt<NodeId>(random_.Below(cluster_.nodes().size()));
    const ShapeId shape = shapes_[random_.Below(shapes_.size())];
    if (!cluster_.HasRoom(cluster_.shapes()[shape], node)) return cluster_.Release(cluster_.PodsOn(node).front());
    const PodId pod = cluster_.pods().Add();
    cluster_.pods()[pod].shape = shape;
    cluster_.Book(pod, node);
  }

  [[nodiscard]] std::int64_t SlotsOn(NodeId node, ShapeId shape) const {
    std::int64_t slots = 110;
    for (const auto [resource, amount] : cluster_.shapes()[shape].required) {
      slots = std::min(slots, cluster_.Free(node, resource).value / amount.value);
    }
    return slots;
  }

  Scenario scenario_ = [] {
    NodeGroup pool{.name = "gpu", .is_pool = true, .count = 150};
    pool.node.allocatable = {{"cpu", {8000}}, {"pods", {110}}, {"nvidia.com/gpu", {4}}};
    pool.nodes_per_rack = 4;
    return Scenario{.node_groups = {pool}};
  }();
  PluginRegistry registry_;
  Cluster cluster_{scenario_, scenario_.scheduler, registry_.Keys()};
  Framework framework_{cluster_, registry_};
  Slots slots_{framework_};
  std::vector<ShapeId> shapes_;
  RandomStream random_{1, "churn"};
};

TEST_F(Churn, SizesThatShareADeviceCountTheirSlotsHoweverFarTheyLag) {
  for (int round = 0; round < 300; ++round) {
    for (std::uint64_t steps = random_.Below(round % 50 == 0 ? 600 : 10); steps > 0; --steps) Step();
    const ShapeId shape = shapes_[random_.Below(shapes_.size())];
    const SlotSizeId size = slots_.SizeOf(shape);
    std::int64_t total = 0;
    for (const NodeId node : cluster_.nodes().ids()) {
      ASSERT_EQ(slots_.ByNode(size)[Index(node)], SlotsOn(node, shape)) << round;
      total += SlotsOn(node, shape);
    }
    ASSERT_EQ(slots_.Total(size), total) << round;
  }
}

TEST_F(Churn, FilteredSlotsAreWhereEveryFilterPasses) {
  const PodId pod = cluster_.pods().Add();
  for (int round = 0; round < 200; ++round) {
    Step();
    const ShapeId shape = cluster_.pods()[pod].shape = shapes_[random_.Below(shapes_.size())];
    const ShapePlugins& plugins = framework_.For(shape);
    const std::span<const std::uint16_t> slots = slots_.Filtered(pod);
    for (const NodeId node : cluster_.nodes().ids()) {
      const std::int64_t if_passes = plugins.keeps_apart() ? 1 : SlotsOn(node, shape);
      ASSERT_EQ(slots[Index(node)], plugins.Filter(node, pod) == Verdict::kFeasible ? if_passes : 0) << round;
    }
  }
}

TEST_F(Churn, ANodeWithoutSomePodsHasTheSlotsThatTheirReleaseLeaves) {
  for (int step = 0; step < 400; ++step) Step();
  const auto is_odd = [](PodId pod) { return Index(pod) % 2 == 1; };
  for (const NodeId node : cluster_.nodes().ids()) {
    const ShapeId shape = shapes_[random_.Below(shapes_.size())];
    const std::int64_t foreseen = slots_.Without(shape, node, is_odd, kAnyNumber);
    for (const PodId pod : cluster_.PodsOn(node)) {
      if (is_odd(pod)) cluster_.Release(pod);
    }
    ASSERT_EQ(foreseen, SlotsOn(node, shape));
  }
}

TEST_F(Churn, CapacityFollowsTheNodesThatArePresent) {
  std::vector<bool> heard;
  const NodeWatch watch(cluster_.nodes(),
                        [&](const NodeChange& change) { heard.push_back(change.after.machine->state().is_absent); });
  for (const bool is_absent : {false, true, true, false}) {
    Step();
    MachineState state = cluster_.nodes().KindOf(NodeId{7}).machine->state();
    state.is_absent = is_absent;
    cluster_.ChangeNode(NodeId{7}, state);
    EXPECT_EQ(slots_.WhenEmpty(shapes_[0]).nodes, is_absent ? 149 : 150);
    EXPECT_EQ(slots_.WhenEmpty(shapes_[0]).slots, is_absent ? 596 : 600);
  }
  EXPECT_EQ(heard, (std::vector{true, false}));
}

TEST_F(Churn, NeighbourRoomHoldsExactlyWhatAScanFinds) {
  NeighbourRoom room(framework_, slots_);
  for (int round = 0; round < 400; ++round) {
    Step();
    for (const ShapeId shape : shapes_) {
      const ShapePlugins& plugins = framework_.For(shape);
      std::int64_t total = 0;
      for (const NodeId node : cluster_.nodes().ids()) {
        if (plugins.Filter(node, kNo<PodId>) == Verdict::kFeasible)
          total += plugins.keeps_apart() ? 1 : SlotsOn(node, shape);
      }
      ASSERT_TRUE(room.Holds(shape, total)) << round;
      ASSERT_FALSE(room.Holds(shape, total + 1)) << round;
    }
  }
}

}  // namespace
}  // namespace fakefleet
