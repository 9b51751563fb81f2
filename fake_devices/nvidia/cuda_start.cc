#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <utility>

#include "fake_devices/nvidia/offer.h"

namespace fakefleet {
namespace {

using Version = std::array<int, 3>;

struct DriverNeed {
  Version cuda;
  std::string_view driver;
};

// The oldest Linux driver for each CUDA release and those after it, newest first.
constexpr std::array<DriverNeed, 6> kDriverNeeds{{{.cuda = {13, 0}, .driver = "580"},
                                                  {.cuda = {12, 0}, .driver = "525.60"},
                                                  {.cuda = {11, 0}, .driver = "450.80.02"},
                                                  {.cuda = {10, 2}, .driver = "440.33"},
                                                  {.cuda = {10, 1}, .driver = "418.39"},
                                                  {.cuda = {10, 0}, .driver = "410.48"}}};

// Parts that are left out count as `omitted`. Nothing unless the text starts with a number.
std::optional<Version> ParseVersion(std::string_view text, int omitted) {
  Version version{omitted, omitted, omitted};
  for (int& part : version) {
    if (std::from_chars(text.begin(), text.end(), part).ec != std::errc{}) {
      if (&part == version.data()) return std::nullopt;
      break;
    }
    const std::size_t dot = text.find('.');
    if (dot == std::string_view::npos) break;
    text.remove_prefix(dot + 1);
  }
  return version;
}

// The driver that `cuda` needs, if the node's is older.
std::optional<std::string_view> MissingDriver(std::string_view cuda, std::string_view driver) {
  constexpr int kNewestOfBranch = 9999;  // "525" names a branch, and not its first release.
  const std::optional<Version> wanted = ParseVersion(cuda, 0);
  if (!wanted) return std::nullopt;
  const std::optional<Version> installed = ParseVersion(driver, kNewestOfBranch);
  const auto* need = std::ranges::find_if(kDriverNeeds, [&](const DriverNeed& row) { return row.cuda <= *wanted; });
  if (!installed || need == kDriverNeeds.end() || installed >= ParseVersion(need->driver, 0)) return std::nullopt;
  return need->driver;
}

// The toolkit also installs nvidia-cdi and nvidia-legacy.
bool InjectsDriver(const ContainerRuntime& runtime, std::string_view handler) {
  return runtime.cdi || runtime.hook || handler == runtime.nvidia_handler || handler == "nvidia" ||
         handler.starts_with("nvidia-");
}

std::string_view EngineName(const ContainerRuntime& runtime) {
  return runtime.engine == RuntimeEngine::kCrio ? "CRI-O" : "containerd";
}

bool HasHandler(const ContainerRuntime& runtime, std::string_view handler) {
  return handler == runtime.default_handler || std::ranges::find(runtime.handlers, handler) != runtime.handlers.end();
}

Admission NeverCreated(Admission admission, const ContainerRuntime& runtime, std::string_view handler) {
  admission.fate = Admission::Fate::kNeverCreated;
  admission.reason = "ContainerCreating";
  admission.message = "Failed to create pod sandbox: rpc error: code = Unknown desc = ";
  admission.message += runtime.engine == RuntimeEngine::kCrio
                           ? fmt::format("failed to find runtime handler {} from runtime list [{}]", handler,
                                         fmt::join(runtime.handlers, " "))
                           : fmt::format("failed to get sandbox runtime: no runtime for \"{}\" is configured", handler);
  admission.advice =
      fmt::format("the pod's RuntimeClass names the handler {}, which {} lacks; ", handler, EngineName(runtime));
  admission.advice += runtime.hook ? "with CDI off the toolkit installs a hook and no handler, so remove the pod's "
                                     "runtimeClassName, or turn CDI on"
                                   : fmt::format("add {} to the pool's runtime.handlers", handler);
  return admission;
}

// CUDA has the same words for a missing driver as for an old one.
Admission Crashes(Admission admission, std::string advice) {
  admission.fate = Admission::Fate::kCrashes;
  admission.reason = "Error";
  admission.message = "CUDA driver version is insufficient for CUDA runtime version";
  admission.advice = std::move(advice);
  return admission;
}

}  // namespace

Admission StartCuda(Admission admitted, const AdmissionRequest& request, const ContainerRuntime* runtime,
                    std::string_view driver) {
  if (runtime != nullptr) {
    const bool is_default = request.runtime_handler.empty();
    const std::string& handler = is_default ? runtime->default_handler : request.runtime_handler;
    if (!HasHandler(*runtime, handler)) return NeverCreated(std::move(admitted), *runtime, handler);
    if (!InjectsDriver(*runtime, handler)) {
      return Crashes(std::move(admitted),
                     fmt::format("{} runs the pod with {} and CDI is off, so the container gets no driver "
                                 "library; set the pool's {}runtime.cdi to true",
                                 EngineName(*runtime), handler, is_default ? "runtime.default to nvidia, or " : ""));
    }
  }
  if (const auto needed = MissingDriver(request.cuda, driver)) {
    const std::string_view fix = runtime != nullptr ? "raise the pool's nvidia.driver" : "upgrade the node's driver";
    return Crashes(std::move(admitted),
                   fmt::format("CUDA {} needs driver {} or newer, and the node has {}; {}, or lower fakefleet/cuda",
                               request.cuda, *needed, driver, fix));
  }
  return admitted;
}

}  // namespace fakefleet
