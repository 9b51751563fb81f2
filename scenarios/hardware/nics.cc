#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "scenarios/hardware/rdma.h"
#include "scenarios/kube/api/fields.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

// Each NIC takes one PCI bus.
constexpr std::size_t kMostNics = 128;

// An ID such as 8086 looks like a number, so any scalar will do.
void ReadPciId(const Field& field, std::string& id) {
  const auto text = field.Scalar();
  if (!text) return;
  if (text->size() != 4 || text->find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    field.Error(Quote(*text) + " is not a PCI ID", fmt::format("write four lower-case hex digits, as in \"{}\"", id));
    return;
  }
  id = *text;
}

Nic ReadNic(const Field& item) {
  item.RefuseKeysBut({"name", "vendor", "device", "driver", "linkType", "gbps", "vfs", "vfDevice"});
  Nic nic{.name = std::string(RequiredText(item, "name", "ib0"))};
  ReadPciId(item["vendor"], nic.vendor);
  ReadPciId(item["device"], nic.device);
  ReadPciId(item["vfDevice"], nic.vf_device);
  if (const auto driver = item["driver"].Text()) nic.driver = *driver;
  if (const auto type = item["linkType"].Choice({Name(LinkType::kInfiniBand), Name(LinkType::kEthernet)})) {
    nic.link_type = static_cast<LinkType>(*type);
  }
  nic.gbps = item["gbps"].Number(0.001, 100'000).value_or(nic.gbps);
  nic.vfs = ReadInt32(item["vfs"], 0, kMostVfs).value_or(0);
  return nic;
}

}  // namespace

std::vector<Nic> ReadNics(const Field& field) {
  const std::vector<Field> items = field.Items();
  if (items.size() > kMostNics) {
    field.Error(fmt::format("a node cannot have {} NICs", items.size()), fmt::format("list at most {}", kMostNics));
    return {};
  }
  std::vector<Nic> nics;
  for (const Field& item : items) {
    Nic nic = ReadNic(item);
    if (!nic.name.empty() && std::ranges::find(nics, nic.name, &Nic::name) != nics.end()) {
      item["name"].Error("another NIC is named " + Quote(nic.name), "give each a name of its own");
    }
    nics.push_back(std::move(nic));
  }
  return nics;
}

}  // namespace fakefleet
