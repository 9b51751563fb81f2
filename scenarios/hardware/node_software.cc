#include "scenarios/hardware/node_software.h"

#include <algorithm>
#include <array>

#include "scenarios/text/quote.h"

namespace fakefleet {

NfdConfig ReadNfdConfig(const Field& pci) {
  NfdConfig config{.class_whitelist = {"03", "0b40", "12"}, .label_fields = {"class", "vendor"}};
  if (const Field classes = pci["deviceClassWhitelist"]) config.class_whitelist = classes.Texts();
  if (const Field fields = pci["deviceLabelFields"]) config.label_fields = fields.Texts();
  return config;
}

ContainerRuntime ReadRuntime(const Field& field, ContainerRuntime runtime) {
  field.RefuseKeysBut({"cdi", "default", "handlers"});
  runtime.cdi = field["cdi"].Boolean().value_or(runtime.cdi);
  const Field handlers = field["handlers"];
  const auto has = [&runtime](std::string_view name) { return std::ranges::count(runtime.handlers, name) > 0; };
  if (handlers) runtime.handlers = handlers.Texts();
  if (const auto name = field["default"].Text()) {
    runtime.default_handler = *name;
    if (!handlers && !has(*name)) runtime.handlers.emplace_back(*name);
  } else if (!has(runtime.default_handler)) {
    runtime.default_handler = ContainerRuntime{}.default_handler;
  }
  if (handlers.IsList() && !has(runtime.default_handler)) {
    handlers.Error("lacks the default handler " + Quote(runtime.default_handler), "add it, or change `default`");
  }
  return runtime;
}

KubeletConfig ReadKubelet(const Field& field) {
  constexpr std::array kPolicies{TopologyPolicy::kNone, TopologyPolicy::kBestEffort, TopologyPolicy::kRestricted,
                                 TopologyPolicy::kSingleNumaNode};
  field.RefuseKeysBut({"topologyManagerPolicy", "topologyManagerScope"});
  const auto policy = field["topologyManagerPolicy"].Choice({"none", "best-effort", "restricted", "single-numa-node"});
  return {.topology_policy = kPolicies.at(policy.value_or(0)),
          .pod_scope = field["topologyManagerScope"].Choice({"container", "pod"}) == 1U};
}

}  // namespace fakefleet
