#include "scenarios/scenario/network.h"

namespace fakefleet {

NetworkSpec ReadNetworkSpec(const Field& network) {
  constexpr double kMostOversubscription = 1000;
  network.RefuseKeysBut({"oversubscription", "blockOversubscription", "transport"});
  NetworkSpec spec{
      .oversubscription = network["oversubscription"].Number(1, kMostOversubscription).value_or(1),
      .block_oversubscription = network["blockOversubscription"].Number(1, kMostOversubscription).value_or(1)};
  if (const auto transport = network["transport"].Choice({"tcp", "rdma"})) {
    spec.transport = *transport == 0 ? Transport::kTcp : Transport::kRdma;
  }
  return spec;
}

}  // namespace fakefleet
