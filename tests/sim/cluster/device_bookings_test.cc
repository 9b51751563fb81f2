#include <gmock/gmock.h>

#include "sim/cluster/trial.h"
#include "tests/sim/harness.h"

namespace fakefleet {
namespace {

using Chosen = std::optional<std::vector<std::uint32_t>>;

constexpr NodeId kOnlyNode{0};

// Two Intel cards, each with 10 shares and 1000 millicores, and two NVIDIA cards. The pod makes the run one with
// fractions.
class DeviceBookingsTest : public testing::Test {
 protected:
  static Container Intel(std::int64_t cards, std::int64_t millicores) {
    return {.requests = {{"gpu.intel.com/i915", {cards}}, {"gpu.intel.com/millicores", {cards * millicores}}}};
  }
  static PodTemplate Nvidia(std::int64_t cards, std::int32_t milli = 0) {
    return {.containers = {{.requests = {{"nvidia.com/gpu", {cards}}}}}, .gpu_milli = milli};
  }

  PodId Add(PodTemplate pod) {
    const PodId id = cluster_.pods().Add();
    cluster_.pods()[id].shape = cluster_.InternShape(std::make_shared<const PodTemplate>(std::move(pod)), "default");
    return id;
  }
  void Place(Trial& trial, PodTemplate pod, std::size_t device) {
    const PodId id = Add(std::move(pod));
    trial.Place(id, kOnlyNode, cluster_.Allocate(cluster_.ShapeOf(id), kOnlyNode, device));
  }
  Chosen Allocate(PodTemplate pod) {
    const auto allocation = cluster_.devices().Allocate(cluster_.ShapeOf(Add(std::move(pod))), kOnlyNode);
    if (!allocation) return std::nullopt;
    std::vector<std::uint32_t> devices;
    for (const AllocatedDevice each : *allocation) devices.push_back(each.device);
    return devices;
  }

  Scenario scenario_ = ScenarioOf(R"(
apiVersion: v1
kind: Node
metadata: {name: gpu, labels: {gpu.intel.com/gpu-numbers: '0.1'}}
status:
  allocatable: {cpu: 8, memory: 8Gi, pods: 110, gpu.intel.com/i915: 20, gpu.intel.com/millicores: 2000, nvidia.com/gpu: 2}
---
)" + PodYaml("p", "", "gpu-fraction: '0.5'"));
  Cluster cluster_{scenario_, scenario_.scheduler, {}};
};

TEST_F(DeviceBookingsTest, TakesTheFirstDevicesWithRoomAndNeverGoesBack) {
  struct Case {
    const char* name;
    std::vector<std::pair<PodTemplate, std::size_t>> booked;  // With the device of each.
    PodTemplate pod;
    Chosen expected;
  };
  const auto intel = [](std::vector<Container> containers) { return PodTemplate{.containers = std::move(containers)}; };
  const PodTemplate most = intel({Intel(1, 600)});
  PodTemplate both = Nvidia(1, 250);
  both.containers.push_back(Intel(1, 100));
  const std::vector<Case> cases{
      {"800 free on the node, but 400 on either card", {{most, 0}, {most, 1}}, intel({Intel(1, 500)}), std::nullopt},
      {"an exact fit", {{most, 0}, {most, 1}}, intel({Intel(1, 400)}), Chosen{{0}}},
      {"the first card has no share left", {10, {intel({Intel(1, 1)}), 0}}, intel({Intel(1, 1)}), Chosen{{1}}},
      {"two of i915 are two cards", {}, intel({Intel(2, 100)}), Chosen{{0, 1}}},
      {"more cards than there are", {}, intel({Intel(3, 1)}), std::nullopt},
      {"containers may share a card", {}, intel({Intel(1, 500), Intel(1, 500), Intel(1, 1)}), Chosen{{0, 0, 1}}},
      {"the other order would fit",
       {{intel({Intel(1, 500)}), 1}},
       intel({Intel(1, 500), Intel(1, 1000)}),
       std::nullopt},
      {"fractions share a card", {{Nvidia(1, 750), 2}}, Nvidia(1, 250), Chosen{{2}}},
      {"leftovers do not add up", {{Nvidia(1, 750), 2}, {Nvidia(1, 750), 3}}, Nvidia(1, 500), std::nullopt},
      {"a whole card is one without fractions", {{Nvidia(1, 1), 2}}, Nvidia(1), Chosen{{3}}},
      {"no fraction joins a whole card", {{Nvidia(2), 2}}, Nvidia(1, 1), std::nullopt},
      {"each request goes to its own driver", {}, both, Chosen{{0, 2}}},
  };
  for (const Case& c : cases) {
    Trial trial(cluster_);  // Its undoing leaves the node idle for the next case.
    for (const auto& [pod, device] : c.booked) Place(trial, pod, device);
    EXPECT_EQ(Allocate(c.pod), c.expected) << c.name;
  }
}

TEST_F(DeviceBookingsTest, AnUndoneEvictionReturnsToTheSameDevice) {
  Trial trial(cluster_);
  Place(trial, Nvidia(1, 600), 3);
  const std::size_t mark = trial.mark();
  trial.Evict(cluster_.PodsOn(kOnlyNode).front());
  EXPECT_EQ(Allocate(Nvidia(2)), (Chosen{{2, 3}}));
  trial.UndoTo(mark);
  EXPECT_EQ(Allocate(Nvidia(2)), std::nullopt);
  EXPECT_EQ(Allocate(Nvidia(1)), Chosen{{2}});
}

}  // namespace
}  // namespace fakefleet
