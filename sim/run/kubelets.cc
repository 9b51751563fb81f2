#include "sim/run/kubelets.h"

#include <fmt/format.h>

#include "models/core/check.h"

namespace fakefleet {
namespace {

constexpr int kAnswerBits = 13;

}  // namespace

Kubelets::Kubelets(const Nodes& nodes, const Catalog& catalog, Journal& journal)
    : nodes_(nodes), catalog_(catalog), journal_(journal), in_use_(nodes.size()), answers_(1U << kAnswerBits) {}

DeviceSetId Kubelets::Ask(NodeId node, DeviceRequestId request) {
  const Machine& machine = *nodes_.KindOf(node).machine;
  DeviceSet set{.devices = machine.Admit(catalog_[request], in_use_[node])};
  if (set.devices.empty()) return kNo<DeviceSetId>;

  DeviceSetRecord record;
  std::string key;
  for (const DeviceId id : set.devices) {
    const Device& device = machine.devices()[id];
    set.gpus += device.share;
    record.devices.push_back({device.resource, device.name, device.card});
    key += fmt::format("{} {} {} {} {}\n", Index(id), device.resource, device.name, device.card, device.share.value);
  }
  const auto [entry, is_new] = set_ids_.try_emplace(std::move(key));
  if (is_new) {
    record.id = entry->second = sets_.Add(std::move(set));
    journal_.recorder().Record(record);
  }
  return entry->second;
}

DeviceSetId Kubelets::Admit(NodeId node, DeviceRequestId request) {
  DeviceBits& in_use = in_use_[node];
  DeviceSetId given{};
  if (in_use.is_small()) {
    const Question question{nodes_.KindIdOf(node), request, in_use.first_word()};
    const std::uint64_t mixed = (Index(question.kind) << 32 | Index(request)) * 0xbf58476d1ce4e5b9 + question.in_use;
    auto& slot = answers_[(mixed * 0x9e3779b97f4a7c15) >> (64 - kAnswerBits)];
    if (slot.first != question) slot = {question, Ask(node, request)};
    given = slot.second;
  } else {
    given = Ask(node, request);
  }
  if (given == kNo<DeviceSetId>) return given;
  for (const DeviceId device : sets_[given].devices) {
    Check(!in_use.Has(device), "no device is given twice");
    in_use.Add(device);
  }
  return given;
}

void Kubelets::Release(NodeId node, DeviceSetId devices) {
  if (devices == kNo<DeviceSetId>) return;
  for (const DeviceId device : sets_[devices].devices) in_use_[node].Remove(device);
}

}  // namespace fakefleet
