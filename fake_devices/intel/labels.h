#pragma once

#include <span>
#include <string_view>

#include "models/hardware/intel.h"
#include "models/kube/labels.h"
#include "models/kube/resources.h"

namespace fakefleet {

inline constexpr std::size_t kLongestLabelValue = 63;
inline constexpr std::string_view kXeLinksLabel = "xpumanager.intel.com/xe-links";

// Whether the text can be a label's value or the last part of a resource's name, and is not empty.
bool IsLabelWord(std::string_view text);

// Whether the text is written as sysfs writes a device ID: 0x56c0.
bool IsPciDeviceId(std::string_view text);

// What Intel's NFD rules make of the PCI bus. Fake cards are not on it.
Labels IntelPciLabels(std::span<const IntelCard> cards);

// What the resource manager's labeler reports: millicores, memory.max and tiles, and its labels, which repeat them.
Resources FractionalAmounts(std::span<const IntelCard> cards);
Labels LabelerLabels(std::span<const IntelCard> cards);

// The labels of an xpum-sidecar-labels.txt. Those that are not valid are dropped, as NFD drops them.
Labels XeLinkLabels(std::string_view sidecar_file);

}  // namespace fakefleet
