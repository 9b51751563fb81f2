#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fake_devices/machine.h"
#include "fake_devices/node_object.h"
#include "models/scenario/event.h"
#include "models/scenario/scenario.h"

namespace fakefleet {

using NodeAction = decltype(NodeEvent::action);

// How much of a card one GPU device lets a pod use.
struct CardPart {
  std::string unit;                 // The card or the instance that it is, or is a share of.
  std::string_view way;             // The vendor's word for the partitioning or the limit that it rests on, if any.
  bool is_instance = false;         // A partition, which has no link to other cards.
  bool takes_turns = false;         // With the other pods on its unit.
  double multiprocessors = 1;       // The part of the card's that it may use at once.
  std::optional<std::size_t> pair;  // N, if it is on card 2N or 2N + 1.
  // What no measurement backs, if `multiprocessors` or the turns slow a job. Literals.
  std::string_view cap_assumption, turns_assumption;
};

// One change to a pool that may let a pod run there. It is a guess until it has been tried.
struct PoolEdit {
  std::string kind, words;  // As in Suggestion. Edits of one kind are alternatives, the likeliest first.
  // FIELD=VALUE under the pool. Empty if the field may as well come from a ConfigMap, which --set cannot reach.
  std::vector<std::string> settings;
  std::function<void(Hardware&)> apply;
};

// A node of a run, as a vendor's operator acts on it.
class OperatedNode {
 public:
  virtual ~OperatedNode() = default;
  [[nodiscard]] virtual const Machine& machine() const = 0;
  [[nodiscard]] virtual std::set<std::string> DevicesInUse() const = 0;  // By their names.
  virtual void Become(MachineState state) = 0;
  virtual void Note(std::string_view reason, std::string message) = 0;  // As an event of the node.
  virtual void Warn(const std::string& text) = 0;
  virtual void WakeIn(Duration wait) = 0;
  // The action is handled again after the next Wake. It replaces an earlier one.
  virtual void Postpone(NodeAction action) = 0;
};

// What one vendor's software does on a node. It has no state of its own. By default it does nothing.
class Vendor {
 public:
  virtual ~Vendor() = default;

  // Whether a resource or a label comes from its software or its cards.
  [[nodiscard]] virtual bool Owns(std::string_view name) const = 0;
  // Whether the label is in its domain, and so may change with a pool's configuration.
  [[nodiscard]] virtual bool SetsLabel(std::string_view key) const = 0;

  // What a node offers. The machine is still being built, and has the labels of the software before this.
  virtual void SetInitialState(const Hardware& /*pool*/, MachineState& /*state*/) const {}
  [[nodiscard]] virtual Offer OfferOnPool(const Machine& machine) const = 0;
  // Takes from `counts` those that are its own, and adds the devices that they stand for.
  virtual void Infer(std::vector<StatedCount>& counts, const Machine& machine, InferredDevices& into) const = 0;
  // The cards on which nothing runs any more, whatever the plugin offers, and how a container crashes there.
  virtual void AddDeadCards(const Machine& /*machine*/, std::map<std::string, Admission>& /*into*/) const {}
  // For a scheduler that shares its cards by amounts.
  virtual void AddBookableDevices(const Machine& /*machine*/, std::vector<BookableDevice>& /*into*/) const {}
  virtual void AddRequests(const PodTemplate& /*pod*/, std::vector<DeviceRequest>& /*into*/) const {}

  // What a pod gets. `Start` is for an admitted pod that holds one of its GPUs.
  [[nodiscard]] virtual Admission Start(const Machine& /*machine*/, const AdmissionRequest& /*request*/,
                                        Admission admitted) const {
    return admitted;
  }
  // `part` starts as a whole card, or as turns on one.
  virtual void DescribePart(const Machine& /*machine*/, const Device& /*device*/, CardPart& /*part*/) const {}

  // What happens to a node. Every vendor hears of every action that is not Kubernetes' own.
  virtual void Handle(const NodeAction& /*action*/, OperatedNode& /*node*/) const {}
  virtual void Wake(OperatedNode& /*node*/) const {}
  virtual void Reboot(MachineState& /*state*/) const {}
  // A label is about to be set or removed. If that is a request to the operator, it returns the action instead.
  virtual std::optional<NodeAction> Relabel(const Machine& /*machine*/, std::string_view /*key*/,
                                            const std::optional<std::string>& /*value*/,
                                            MachineState& /*state*/) const {
    return std::nullopt;
  }
  // The pool as the action leaves it, if its cards are then divided anew.
  [[nodiscard]] virtual std::optional<NodeGroup> Redivided(const NodeGroup& /*pool*/,
                                                           const NodeAction& /*action*/) const {
    return std::nullopt;
  }

  // Why a pod does not run, where the machine's complaints do not say. Both are empty if it has nothing to add.
  [[nodiscard]] virtual std::string WhyNoResource(const Machine& /*machine*/) const { return {}; }
  [[nodiscard]] virtual std::string WhyNoMatch(const Machine& /*machine*/, const Requirement& /*wanted*/) const {
    return {};
  }
  // `missed` is what the pod asks of the labels of devices, and the machine lacks.
  virtual void AddEdits(const Machine& /*machine*/, const PodTemplate& /*pod*/, std::span<const Requirement> /*missed*/,
                        std::vector<PoolEdit>& /*into*/) const {}
};

// In the order in which their software runs on a node.
std::span<const Vendor* const> Vendors();
// The vendor that Owns the resource or label, or null.
const Vendor* VendorOf(std::string_view name);

// A copy of a pool for each event that may divide its cards anew.
std::vector<NodeGroup> PoolsAfterEvents(const Scenario& scenario);

// Requires a device with a share of a GPU.
CardPart PartOf(const Machine& machine, const Device& device);
// What the pod asks of the machines' bookable devices.
std::vector<DeviceRequest> DeviceRequestsOf(const PodTemplate& pod);
// The part of each of its cards that a pod asks a card-sharing scheduler for, if it does.
std::optional<double> AskedPartOfCard(const PodTemplate& pod);

}  // namespace fakefleet
