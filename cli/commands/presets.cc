#include "scenarios/hardware/presets.h"

#include <fmt/format.h>

#include "cli/commands/commands.h"
#include "reports/text/table.h"

namespace fakefleet {
namespace {

ExitStatus ListPresets(const Arguments& arguments, const Console& console) {
  if (!arguments.operands.empty()) throw UsageError("presets takes no names; it lists them all");
  Table table({{}, {.align = Align::kRight}, {.align = Align::kRight}, {}});
  for (const Preset& preset : Presets()) {
    const auto size = [&preset](std::string_view resource) {
      return FormatQuantity(resource, AmountOf(preset.base.node.capacity, resource));
    };
    table.Add(
        {std::string(preset.name), fmt::format("{} CPUs", size(kCpu)), size(kMemory), std::string(preset.summary)});
  }
  console.Print(table.Format());
  return ExitStatus::kDone;
}

}  // namespace

Command PresetsCommand() {
  return {
      .name = "presets",
      .summary = "List the built-in servers",
      .description = "Lists the servers that a pool can name as its preset. Fields stated on the pool win.",
      .examples = {{.purpose = "List them", .line = "fakefleet presets"},
                   {.purpose = "See the node that one makes",
                    .line = "fakefleet example training-week | fakefleet render - --set pools.train.preset=dgx-h100"}},
      .run = ListPresets};
}

}  // namespace fakefleet
