#include <fmt/format.h>

#include <array>

#include "scenarios/kube/api/fields.h"
#include "scenarios/kube/api/metadata.h"
#include "scenarios/kube/inventory/admission.h"
#include "scenarios/kube/pods/containers.h"

namespace fakefleet {
namespace {

// The lists of one item, in the order in which their amounts must rise.
constexpr std::array<std::string_view, 4> kRisingLists{"min", "defaultRequest", "default", "max"};
using RisingAmounts = std::array<Resources, kRisingLists.size()>;

void CheckRising(const Field& item, const RisingAmounts& lists) {
  for (std::size_t low = 0; low < lists.size(); ++low) {
    for (std::size_t high = low + 1; high < lists.size(); ++high) {
      for (const auto& [name, amount] : lists.at(low)) {
        const auto above = lists.at(high).find(name);
        if (above == lists.at(high).end() || amount <= above->second) continue;
        // The API server blames a default for being below the minimum.
        const std::size_t blamed = low == 0 && high + 1 < lists.size() ? high : low;
        item[kRisingLists.at(blamed)][name].Error(
            fmt::format("{} value {} is greater than {} value {}", kRisingLists.at(low), FormatQuantity(name, amount),
                        kRisingLists.at(high), FormatQuantity(name, above->second)),
            "keep min <= defaultRequest <= default <= max");
      }
    }
  }
}

void ReadLimitItem(const Field& item, bool is_per_pod, LimitRange& range) {
  RisingAmounts lists;
  for (std::size_t i = 0; i < lists.size(); ++i) lists.at(i) = ReadContainerResources(item[kRisingLists.at(i)]);
  CheckRising(item, lists);
  auto& [min, requests, limits, max] = lists;
  using Kind = ResourceBound::Kind;
  for (const auto& [name, amount] : min) range.bounds.push_back({Kind::kMin, is_per_pod, name, amount});
  for (const auto& [name, amount] : max) range.bounds.push_back({Kind::kMax, is_per_pod, name, amount});
  for (const Field& entry : item["maxLimitRequestRatio"].Entries()) {
    constexpr Amount kOne{1000};
    const Amount ratio = entry.Quantity(kCpu).value_or(kOne);
    if (ratio < kOne) entry.Error("the ratio is less than 1", "use 1 or more: a limit is never below its request");
    const auto least = static_cast<double>(AmountOf(min, entry.Key()).value);
    const auto most = static_cast<double>(AmountOf(max, entry.Key()).value);
    if (most > 0 && static_cast<double>(ratio.value) * least > most * kOne.value) {
      entry.Error(fmt::format("the ratio is greater than max/min = {:g}", most / least), "lower it");
    }
    range.bounds.push_back({Kind::kRatio, is_per_pod, std::string(entry.Key()), ratio});
  }
  if (is_per_pod) {
    for (const char* key : {"default", "defaultRequest"}) {
      if (!item[key].Entries().empty()) item[key].Error("may not be specified when type is Pod", "use type: Container");
    }
    return;
  }
  limits.merge(max);
  requests.insert(limits.begin(), limits.end());
  requests.merge(min);
  for (const auto& [name, limit] : limits) {
    if (MayOvercommit(name)) continue;
    if (requests.at(name) != limit) {
      item["defaultRequest"][name].Error(
          fmt::format("{} cannot be overcommitted, so this must equal its default", name), "make them equal");
    } else if (limit > Amount{} && !item["default"][name] && item.origin() != Origin::kDump) {
      item["max"][name].Warn(fmt::format(
          "a max is also the default, so every container that names no {0} gets {1}; add default: {{{0}: 0}}", name,
          FormatQuantity(name, limit)));
    }
  }
  range.default_limits = std::move(limits);
  range.default_requests = std::move(requests);
}

}  // namespace

std::string AdmissionObjects::ReadLimitRange(const Field& object) {
  LimitRange range{.name = ReadCheckedName(object)};
  object["spec"].DoubtKeysBut({"limits"});
  std::vector<std::size_t> types;
  for (const Field& item : object["spec"]["limits"].Items()) {
    item.DoubtKeysBut({"type", "min", "max", "default", "defaultRequest", "maxLimitRequestRatio"});
    const Field field = item.Required("type", "Container");
    if (QuietText(field).find('/') != std::string_view::npos) continue;  // Some other program's.
    const auto type = field.Choice({"Container", "Pod", "PersistentVolumeClaim"});
    if (!type) continue;
    if (std::ranges::count(types, *type) > 0) field.Error("an earlier item has this type", "merge the two");
    types.push_back(*type);
    if (*type < 2) ReadLimitItem(item, /*is_per_pod=*/*type == 1, range);
  }
  const std::string namespace_name = ReadNamespace(object["metadata"]);
  return namespace_name + "/" + config_.namespaces[namespace_name].limit_ranges.emplace_back(std::move(range)).name;
}

}  // namespace fakefleet
