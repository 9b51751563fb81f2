#pragma once

#include <string>

#include "fake_devices/plugin.h"
#include "models/hardware/hardware.h"

namespace fakefleet {

// The labels that Node Feature Discovery gives for the node's cards and NICs, by its pci source and by rules, and
// its complaints.
Offer OfferNfd(const Hardware& hardware, const NodeTemplate& node = {});

// Whether Go's regular expression is a small one that means the same to POSIX, whose matcher is used here.
bool IsPortablePattern(const std::string& pattern);

}  // namespace fakefleet
