#include <algorithm>
#include <cmath>

#include "sim/policy/placements/packing/node_cards.h"

namespace fakefleet {
namespace {

// The largest node of the paper's cluster. They are the scale on any cluster, so a larger node can score below zero.
constexpr double kCpuScale = 128'000, kGpuScale = 8'000;
constexpr double kCpuPerGpu = kCpuScale / kGpuScale;

double Real(std::int64_t number) { return static_cast<double>(number); }

// Callers divide whole numbers just once, so a score that should be whole is never a hair short.
std::int32_t Floor(double score) { return static_cast<std::int32_t>(std::floor(std::clamp(score, -1e9, 1e9))); }

}  // namespace

std::int32_t DotProductScore(const NodeCards& node, const PackingRequest& request) {
  const double product =
      (Real(node.cpu) * Real(request.cpu)) + (kCpuPerGpu * kCpuPerGpu * Real(node.gpu) * Real(request.demand()));
  return 100 + Floor(-50 * product / (kCpuScale * kCpuScale));
}

std::int32_t BestFitScore(const NodeCards& node, const PackingRequest& request) {
  const double left = Real(node.cpu - request.cpu) + (kCpuPerGpu * Real(node.gpu - request.demand()));
  return 100 + Floor(-50 * left / kCpuScale);
}

std::int32_t GpuPackingScore(const NodeCards& node, const PackingRequest& request) {
  if (request.cards == 0) return 0;
  if (node.idle == node.cards) return static_cast<std::int32_t>(33 - node.cards);
  const std::optional<FreeCard> card = request.is_fraction() ? node.Tightest(request.milli) : std::nullopt;
  return card && card->free < kIdleCard ? 100 - (card->free / 100) : static_cast<std::int32_t>(50 - request.cards);
}

std::int32_t GpuClusteringScore(const NodeCards& node, const PackingRequest& request) {
  if (request.cards == 0) return 0;
  std::int32_t points = node.classes.empty() ? 25 : 0;
  if (std::ranges::count(node.classes, request.gpu_class()) > 0) points = node.classes.size() == 1 ? 75 : 50;
  return points + Floor(25 * (kGpuScale - Real(node.gpu)) / kGpuScale);
}

}  // namespace fakefleet
