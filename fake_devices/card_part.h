#pragma once

#include <optional>
#include <string>

#include "fake_devices/machine.h"

namespace fakefleet {

// How much of a card one GPU device lets a pod use.
struct CardPart {
  std::string unit;  // The card or MIG instance that it is, or is a share of.
  bool is_instance = false, is_mps = false;
  bool takes_turns = false;    // With the other pods on its unit.
  double multiprocessors = 1;  // The part of the card's that it may use at once.
};

// Requires a device with a share of a GPU.
CardPart PartOf(const Machine& machine, const Device& device);

// What the pod asks of the machines' bookable devices.
std::vector<DeviceRequest> DeviceRequestsOf(const PodTemplate& pod);

// The part of each of its cards that a pod asks a card-sharing scheduler for, if it does.
std::optional<double> AskedPartOfCard(const PodTemplate& pod);

}  // namespace fakefleet
