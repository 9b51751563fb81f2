#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "cli/commands/commands.h"
#include "fake_devices/intel/fakedev.h"
#include "fake_devices/intel/gpu_plugin.h"
#include "fake_devices/intel/labels.h"
#include "fake_devices/intel/offer.h"
#include "fake_devices/intel/scan.h"
#include "models/core/ascii.h"
#include "reports/text/table.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"
#include "scenarios/hardware/intel.h"

namespace fakefleet {
namespace {

FakedevSpec LoadSpec(const std::string& operand, const Console& console) {
  const std::string path = operand == "-" ? "/dev/stdin" : operand;
  Diagnostics diagnostics;
  InputLog log;
  const std::optional<FakedevSpec> spec = ReadFakedevFile(path, {.file = path}, diagnostics, log);
  console.Warn(diagnostics.Warnings());
  if (!spec) throw BadInput(diagnostics.Errors());
  return *spec;
}

ExitStatus Generate(const Arguments& arguments, const Console& console) {
  const std::optional<std::string> prefix = arguments.Value("prefix");
  if (arguments.operands.size() != 2 || !prefix) {
    throw UsageError("devices generate needs one spec and a folder: fakefleet devices generate SPEC.json --prefix DIR");
  }
  for (const auto& [flag, values] : arguments.flags) {
    if (flag != "prefix") throw UsageError(fmt::format("--{} is a flag of 'devices scan'; remove it", flag));
  }
  const FakedevSpec spec = LoadSpec(arguments.operands[1], console);
  try {
    WriteTree(FakedevTree(spec), *prefix);
  } catch (const TreeRefused& refusal) {
    throw UsageError(refusal.what());
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::not_a_directory && error.code() != std::errc::file_exists) throw;
    throw UsageError(fmt::format("{}; choose another prefix", error.what()));
  }
  console.Print(fmt::format("Wrote {} under {}.\nTo see what the plugin finds: {} devices scan --prefix {}\n",
                            Counted(static_cast<std::uint64_t>(spec.dev_count), "fake card"), Harmless(*prefix),
                            ShellQuote(arguments.words.front()), ShellQuote(*prefix)));
  return ExitStatus::kDone;
}

std::int32_t SharedDevNum(const Arguments& arguments) {
  const std::string text = arguments.Value("shared-dev-num").value_or("1");
  if (const auto number = ascii::ParseInteger<std::int32_t>(text); number && *number <= kMostIntelShares)
    return *number;
  throw UsageError(fmt::format("--shared-dev-num cannot be '{}'; use a number from 1 to {}", text, kMostIntelShares));
}

std::vector<std::string> DeviceIds(const Arguments& arguments, std::string_view flag) {
  const std::string list = arguments.Value(flag).value_or("");
  std::vector<std::string> ids;
  for (std::size_t start = 0; start < list.size(); start += ids.back().size() + 1) {
    ids.push_back(list.substr(start, list.find(',', start) - start));
    if (!IsPciDeviceId(ids.back())) {
      throw UsageError(
          fmt::format("--{} cannot hold '{}'; list PCI device IDs, as in 0x56c0,0x0bd5", flag, ids.back()));
    }
  }
  return ids;
}

// The allocation policy is left out: it changes what containers get, and not what is found.
IntelPluginFlags PluginFlags(const Arguments& arguments) {
  const bool split = arguments.Value("monitoring-mode") == "split";
  IntelPluginFlags flags{.shared_dev_num = SharedDevNum(arguments),
                         .enable_monitoring = arguments.Has("enable-monitoring"),
                         .monitoring_mode = split ? IntelMonitoringMode::kSplit : IntelMonitoringMode::kSingle,
                         .resource_manager = arguments.Has("resource-manager"),
                         .allow_ids = DeviceIds(arguments, "allow-ids"),
                         .deny_ids = DeviceIds(arguments, "deny-ids")};
  if (const std::optional<DaemonFault> refusal = CheckIntelFlags(flags)) {
    throw UsageError(fmt::format("{}; {}", refusal->problem, refusal->fix));
  }
  return flags;
}

// The plugin lists only names of letters, digits and "-_./", which JSON takes as they are.
std::string DevicesJson(const Offer& offer) {
  std::vector<std::string> members;
  for (const auto& plugin : offer.plugins) {
    std::vector<std::string_view> ids;
    for (const Device& device : plugin->List()) ids.emplace_back(device.name);
    members.push_back(fmt::format(R"("{}":["{}"])", plugin->List().front().resource, fmt::join(ids, R"(",")")));
  }
  return fmt::format("{{{}}}\n", fmt::join(members, ","));
}

std::string CardTable(const IntelGpus& gpus) {
  Table table({{"CARD"}, {"DRIVER"}, {"PCI ID"}, {"TILES", Align::kRight}, {"NUMA", Align::kRight}, {"DEVICE IDS"}});
  const std::int32_t last = gpus.flags.shared_dev_num - 1;
  for (const IntelCard& card : gpus.cards) {
    const std::optional<std::string_view> reason = WhySkipped(card, gpus.flags);
    const std::string ids = card.name + (last == 0 ? "-0" : fmt::format("-[0-{}]", last));
    table.Add({card.name, card.driver, card.device_id.empty() ? "-" : card.device_id, fmt::to_string(card.tiles),
               card.numa_node < 0 ? "-" : fmt::to_string(card.numa_node),
               reason ? fmt::format("none: {}", *reason) : ids});
  }
  return table.Format();
}

std::string Report(const IntelGpus& gpus, const Offer& offer) {
  if (gpus.cards.empty()) return "No Intel cards.\n";
  Table resources({{"RESOURCE"}, {"AMOUNT", Align::kRight}});
  for (const auto& plugin : offer.plugins) {
    resources.Add({plugin->List().front().resource, fmt::to_string(plugin->List().size())});
  }
  for (const auto& [name, amount] : offer.amounts) resources.Add({name, FormatQuantity(name, amount)});
  Table labels({{"LABEL"}, {"VALUE"}});
  for (const auto& [key, value] : offer.labels) labels.Add({key, value});

  std::string text = CardTable(gpus);
  if (!offer.plugins.empty() || !offer.amounts.empty()) text += "\n" + resources.Format();
  if (!offer.labels.empty()) text += "\n" + labels.Format();
  return text;
}

ExitStatus Scan(const Arguments& arguments, const Console& console) {
  if (arguments.operands.size() > 1) throw UsageError("devices scan takes its folder as a flag: --prefix DIR");
  IntelPluginFlags flags = PluginFlags(arguments);
  IntelGpus gpus = ScanIntel(arguments.Value("prefix").value_or("/"));
  gpus.flags = std::move(flags);
  Offer offer = OfferIntel(gpus);
  offer.labels.merge(IntelPciLabels(gpus.cards));
  console.Warn(offer.complaints);
  console.Print(arguments.Has("json") ? DevicesJson(offer) : Report(gpus, offer));
  return ExitStatus::kDone;
}

ExitStatus Devices(const Arguments& arguments, const Console& console) {
  if (arguments.operands.empty()) throw UsageError("devices needs 'generate' or 'scan'; see 'fakefleet help devices'");
  const std::string& action = arguments.operands.front();
  if (action == "generate") return Generate(arguments, console);
  if (action == "scan") return Scan(arguments, console);
  throw UsageError(
      fmt::format("devices cannot '{}'; {}", action, Hint(action, {"generate", "scan"}, "use generate or scan")));
}

}  // namespace

Command DevicesCommand() {
  return {.name = "devices",
          .operands = "generate SPEC.json | scan",
          .summary = "Write a tree of fake Intel GPUs, or list what Intel's plugin finds in one",
          .description =
              "generate writes the sysfs and devfs tree of a gpu_fakedev spec under the prefix. It needs no root, and "
              "replaces only what it wrote itself. scan reads a fake or real tree by the rules of Intel's GPU device "
              "plugin, and takes the plugin's flags.",
          .flags =
              {{.name = "prefix", .value = "DIR", .help = "The folder that holds sys and dev. For scan, / by default."},
               {.name = "shared-dev-num", .value = "N", .help = "How many containers may share a card. 1 by default."},
               {.name = "enable-monitoring", .help = "Also offer a resource that reaches every card."},
               {.name = "monitoring-mode",
                .value = "single|split",
                .help = "One monitoring resource, or one for each driver.",
                .choices = {"single", "split"}},
               {.name = "allocation-policy",
                .value = "NAME",
                .help = "none, balanced or packed. It does not change what is found.",
                .choices = {"none", "balanced", "packed"}},
               {.name = "resource-manager", .help = "Also list millicores, memory, tiles and the labeler's labels."},
               {.name = "allow-ids", .value = "IDS", .help = "Use only cards with these PCI IDs: 0x56c0,0x0bd5."},
               {.name = "deny-ids", .value = "IDS", .help = "Skip cards with these PCI IDs."},
               {.name = "json", .help = "Print an object from resource to device IDs."}},
          .examples = {{.purpose = "Fake some cards", .line = "fakefleet devices generate spec.json --prefix fake"},
                       {.purpose = "List them", .line = "fakefleet devices scan --prefix fake --shared-dev-num 10"}},
          .run = Devices};
}

}  // namespace fakefleet
