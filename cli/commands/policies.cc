#include "sim/policies.h"

#include "cli/commands/commands.h"
#include "reports/text/table.h"

namespace fakefleet {
namespace {

ExitStatus ListPolicies(const Arguments& arguments, const Console& console) {
  if (!arguments.operands.empty()) throw UsageError("policies takes no names; it lists them all");
  Table table({{}, {}, {}});
  for (const auto& [name, summary] : QuotaSystems()) table.Add({std::string(name), "quota", std::string(summary)});
  for (const auto& [name, summary] : Disciplines()) table.Add({std::string(name), "discipline", std::string(summary)});
  for (const auto& [name, summary] : Placements()) table.Add({std::string(name), "placement", std::string(summary)});
  console.Print(table.Format());
  return ExitStatus::kDone;
}

}  // namespace

Command PoliciesCommand() {
  return {.name = "policies",
          .summary = "List the quota systems, disciplines and placements",
          .description =
              "Lists what --policy can name: a quota system, which admits jobs, a discipline, which decides who goes "
              "next, a placement, which decides where, or up to one of each joined by '+'.",
          .examples = {{.purpose = "List them", .line = "fakefleet policies"},
                       {.purpose = "Start jobs whole, on as few racks as will do",
                        .line = "fakefleet example training-week | fakefleet run - --policy gang+topology"}},
          .run = ListPolicies};
}

}  // namespace fakefleet
