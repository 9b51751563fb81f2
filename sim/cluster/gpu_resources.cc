#include "sim/cluster/gpu_resources.h"

#include <map>

#include "fake_devices/node_object.h"
#include "models/core/check.h"
#include "models/hardware/gpu_vendors.h"

namespace fakefleet {
namespace {

// In the same proportions. The largest takes what rounding leaves. Requires some GPUs.
GpuShares ScaledTo(const GpuShares& parts, GpuShare total) {
  GpuShares scaled;
  parts.ForEach(
      [&](GpuResourceId resource, GpuShare gpus) { scaled.At(resource) = gpus * total.value / parts.total().value; });
  const GpuShare left = total - scaled.total();
  scaled.At(parts.largest()) += left;
  return scaled;
}

// Null if it has none, or several.
const std::string* OnlyGpuResource(const Machine& machine) {
  const std::string* only = nullptr;
  for (const Device& device : machine.devices()) {
    if (device.share == GpuShare{}) continue;
    if (only != nullptr && *only != device.resource) return nullptr;
    only = &device.resource;
  }
  return only;
}

}  // namespace

GpuResources::GpuResources(const Nodes& nodes) : nodes_(nodes), largest_at_start_(nodes.size(), kNo<GpuResourceId>) {
  // Nodes that offer nothing come last, since their cards count under what the others offer.
  for (const bool offers : {true, false}) {
    for (const NodeId node : nodes.ids()) {
      if (nodes.KindOf(node).machine->cards().empty() == offers) continue;
      const GpuShares& gpus = On(node).gpus;
      at_start_ += gpus;
      largest_at_start_[node] = gpus.largest();
    }
  }
  uncovered_at_start_ = Uncovered();
}

GpuShares GpuResources::Uncovered() const {
  GpuShares uncovered;
  for (const NodeId node : nodes_.ids()) uncovered += On(node).uncovered;
  return uncovered;
}

GpuResourceId GpuResources::Intern(std::string_view name) const {
  for (const GpuResourceId id : ids()) {
    if (names_[id] == name) return id;
  }
  return names_.Add(std::string(name));
}

const GpuResources::OfKind& GpuResources::On(NodeId node) const {
  std::optional<OfKind>& known = kinds_.Reach(nodes_.KindIdOf(node));
  if (!known) known = Survey(node);
  return *known;
}

GpuResources::OfKind GpuResources::Survey(NodeId node) const {
  const Machine& machine = *nodes_.KindOf(node).machine;
  if (machine.gpus() == GpuShare{}) return {};
  // A dump has thousands of kinds, and nearly all offer every card under one name.
  if (const std::string* only = OnlyGpuResource(machine);
      only != nullptr && !NamesPartOfCard(*only) && machine.gpus() == kWholeCard * std::ssize(machine.cards())) {
    return {.gpus = {Intern(*only), machine.gpus()}, .down = {Intern(*only), machine.gpus_down()}};
  }
  std::map<std::string_view, OfKind> cards;
  for (const Device& device : machine.devices()) {
    if (device.share == GpuShare{}) continue;
    OfKind& card = cards[device.card];
    const GpuResourceId resource = Intern(device.resource);
    card.gpus.At(resource) += device.share;
    if (!device.healthy) card.down.At(resource) += device.share;
  }
  OfKind all;
  for (const auto& [name, card] : cards) {
    const GpuShares whole = ScaledTo(card.gpus, kWholeCard);
    all.gpus += whole;
    (whole - card.gpus).ForEach([&](GpuResourceId resource, GpuShare rest) {
      if (NamesPartOfCard(names_[resource])) all.uncovered.At(resource) += rest;
    });
    all.down += card.down.Within(kWholeCard);
  }
  if (const GpuShare unoffered = machine.gpus() - all.gpus.total(); unoffered > GpuShare{}) {
    const GpuResourceId resource = ResourceOfUnoffered(node, all.gpus);
    all.gpus.At(resource) += unoffered;
    all.down.At(resource) += unoffered;
  }
  all.gpus = all.gpus.Within(machine.gpus());
  return all;
}

// The likeliest that the cards would be offered as: what their node offers or offered, or else others of their vendor.
GpuResourceId GpuResources::ResourceOfUnoffered(NodeId node, const GpuShares& offered) const {
  const VendorNames* const vendor = VendorOfUnofferedCards(*nodes_.KindOf(node).machine);
  const auto is_vendors = [&](GpuResourceId id) { return vendor == nullptr || VendorNamesOfGpu(names_[id]) == vendor; };
  for (const GpuResourceId own : {offered.largest(), largest_at_start_[node]}) {
    if (own != kNo<GpuResourceId> && is_vendors(own)) return own;
  }
  Check(vendor != nullptr, "cards of which none is offered have a vendor");
  const std::string_view whole = vendor->gpus.front().name;
  GpuShares of_vendor;
  for (const GpuResourceId id : ids()) {
    if (names_[id] == whole) return id;
    if (is_vendors(id)) of_vendor.At(id) = at_start_[id];
  }
  return of_vendor.total() > GpuShare{} ? of_vendor.largest() : Intern(whole);
}

}  // namespace fakefleet
