#include <algorithm>

#include "scenarios/hardware/pool_hardware.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

RuntimeEngine ReadEngine(const Field& stated, const ContainerToolkit& toolkit, const Labels& labels,
                         std::optional<RuntimeEngine> seen) {
  using enum RuntimeEngine;
  if (const auto choice = stated.Choice({"containerd", "crio", "cri-o"})) return choice == 0U ? kContainerd : kCrio;
  const bool is_openshift = labels.contains("node.openshift.io/os_id") ||
                            FindLabel(labels, "feature.node.kubernetes.io/system-os_release.ID") == "rhcos";
  return is_openshift ? kCrio : seen.value_or(toolkit.names_crio ? kCrio : kContainerd);
}

ContainerRuntime SetUpByToolkit(const Field& field, const ContainerToolkit& toolkit, RuntimeEngine engine) {
  const bool is_crio = engine == RuntimeEngine::kCrio;
  ContainerRuntime runtime{.cdi = field["cdi"].Boolean().value_or(toolkit.cdi), .engine = engine};
  runtime.hook = field["hook"].Boolean().value_or(is_crio && toolkit.hook.value_or(!runtime.cdi));
  runtime.handlers = {runtime.default_handler};
  if (is_crio) runtime.handlers.emplace_back("crun");
  if (runtime.hook || toolkit.nri) return runtime;
  // The operator hands the name of its RuntimeClass only to containerd.
  if (!is_crio) runtime.nvidia_handler = toolkit.handler;
  runtime.handlers.push_back(runtime.nvidia_handler);
  if (toolkit.sets_default) runtime.default_handler = runtime.nvidia_handler;
  if (!toolkit.disabled_at) {
    if (runtime.cdi) runtime.handlers.insert(runtime.handlers.end(), {"nvidia-cdi", "nvidia-legacy"});
  } else if (!runtime.cdi && !field["default"]) {
    field.diagnostics().Assume(*toolkit.disabled_at, RunsJobs,
                               "without the toolkit and CDI the hosts set up their own container runtime, and " +
                                   Quote(runtime.default_handler) + " is taken to be its default handler",
                               "state runtime.default on the pools");
  }
  return runtime;
}

}  // namespace

ContainerRuntime ReadRuntime(const Field& field, const ContainerToolkit& toolkit, const Labels& labels,
                             std::optional<RuntimeEngine> seen) {
  field.RefuseKeysBut({"engine", "cdi", "hook", "default", "handlers"});
  ContainerRuntime runtime = SetUpByToolkit(field, toolkit, ReadEngine(field["engine"], toolkit, labels, seen));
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

}  // namespace fakefleet
