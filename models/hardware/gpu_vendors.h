#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "models/kube/labels.h"

namespace fakefleet {

// The names by which a vendor's cards show in a cluster. Entries of a list that are not needed are empty.
struct VendorNames {
  using List = std::array<std::string_view, 4>;
  struct Resource {
    std::string_view name;     // One that ends in a dash stands for all that start so.
    std::string_view heading;  // Of its column in a table, if not its name.
    bool is_part = false;      // Its name says that a unit is less than a card.
  };

  std::string_view name;  // As the clouds' labels spell it.
  std::string_view pci_id;
  bool id_needs_class = false;   // The ID alone may as well be that of a NIC or a chipset.
  std::string_view plugin;       // In words.
  std::array<Resource, 3> gpus;  // The resources whose units are counted as cards, or as parts of them.
  std::string_view card;         // How the names of those cards start.
  List offers;                   // How the resources start that show its plugin at work.
  List shows;                    // How the labels start that show a card.
  std::string_view product_label;
};

std::span<const VendorNames> AllVendorNames();
// Null unless the resource is among some vendor's `gpus`.
const VendorNames* VendorNamesOfGpu(std::string_view resource);
// Whether its name says that a unit of the resource is less than a card: an instance, or a renamed replica.
bool NamesPartOfCard(std::string_view resource);

// Whether what follows the slash in a resource's name, in lower case, suggests a GPU, whoever's it is.
bool SoundsLikeGpu(std::string_view device);
// Whether a device's card is a GPU. A NIC is a card too.
bool IsGpuCard(std::string_view card);
std::string HeadingOf(std::string_view resource);
// The node label that names the product behind a GPU resource.
std::string ProductLabelOf(std::string_view resource);
std::optional<std::string_view> GpuProductOf(const Labels& labels);

// How a node was last told to partition its cards, and the state of that unless it is success. Empty for a node at
// rest with whole cards.
std::string PartitioningOf(const Labels& labels);
inline constexpr std::string_view kPartitioningHeading = "MIG-CONFIG";

}  // namespace fakefleet
