#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "models/core/ascii.h"
#include "scenarios/kube/api/assumptions.h"
#include "scenarios/kube/pods/containers.h"
#include "scenarios/text/quote.h"

namespace fakefleet {
namespace {

constexpr std::int32_t kWhole = 1000;
constexpr double kMostCards = 1024;

// An annotation is text, whatever it stands for.
std::optional<double> ReadNumber(const Field& field, double min, double max, bool is_whole, std::string_view wanted) {
  const std::optional<std::string_view> text = field.Scalar();
  if (!text) return std::nullopt;
  const std::optional<double> number = ascii::ParseDouble(*text);
  if (number && *number >= min && *number <= max && (!is_whole || *number == std::floor(*number))) return number;
  field.Error(Quote(*text) + " cannot be used here", "write " + std::string(wanted));
  return std::nullopt;
}

struct Share {
  std::int32_t milli = 0;
  std::int64_t cards = 0;
};

Share ReadShare(const Field& annotations) {
  const Field fraction = annotations["gpu-fraction"];
  const Field milli = annotations["alibabacloud.com/gpu-milli"];
  if (!fraction && !milli) return {};
  if (fraction && milli) milli.Error("the pod also has gpu-fraction", "keep one of the two");
  const std::optional<double> size =
      fraction ? ReadNumber(fraction, 0.001, 1, false, "a part of a card from \"0.001\" to \"1\"")
               : ReadNumber(milli, 0, kWhole, true, "whole thousandths of a card, from \"0\" to \"1000\"");
  const Field count = annotations[fraction ? "gpu-fraction-num-devices" : "alibabacloud.com/gpu-count"];
  const double cards = ReadNumber(count, 0, kMostCards, true, "a number of cards, up to \"1024\"").value_or(1);
  Share share{.milli = static_cast<std::int32_t>(std::lround(size.value_or(0) * (fraction ? kWhole : 1))),
              .cards = std::lround(cards)};
  if (share.cards > 1 && share.milli > 0 && share.milli < kWhole) {
    Assume(count, RunsJobs, "parts of several cards are not modelled: the pod takes the cards whole",
           "ask for whole cards, or for a part of one");
    share.milli = kWhole;
  }
  return share;
}

}  // namespace

void ReadGpuFraction(const Field& metadata, PodTemplate& pod) {
  const Field annotations = metadata["annotations"];
  if (!annotations.IsMap()) return;
  if (const Field memory = annotations["gpu-memory"]) {
    memory.Warn("gpu-memory is not modelled, and books no GPU: state the share with the annotation gpu-fraction");
  }
  const Share share = ReadShare(annotations);
  const auto app = std::ranges::find(pod.containers, ContainerKind::kApp, &Container::kind);
  if (share.milli == 0 || share.cards == 0 || app == pod.containers.end()) return;

  const Amount requested = AmountOf(TotalRequests(pod), kNvidiaGpu);
  if (requested == Amount{}) {
    app->requests[std::string(kNvidiaGpu)] = Amount{share.cards};
  } else if (requested != Amount{share.cards}) {
    annotations.Error("the annotations and the request for nvidia.com/gpu differ in the number of cards",
                      "remove one or the other");
    return;
  }
  if (share.milli < kWhole) pod.gpu_milli = share.milli;
}

}  // namespace fakefleet
