#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "models/core/amount.h"
#include "models/core/ids.h"

namespace fakefleet {

// A resource whose units are cards or parts of them; see GpuResources.
enum class GpuResourceId : std::uint32_t {};

// So many GPUs of each resource. Most runs have one resource, and then it takes no memory beyond itself.
class GpuShares {
 public:
  GpuShares() = default;
  GpuShares(GpuResourceId resource, GpuShare gpus) { At(resource) = gpus; }
  GpuShares(const GpuShares& other) { *this += other; }
  GpuShares(GpuShares&&) = default;
  GpuShares& operator=(const GpuShares& other) {
    if (this == &other) return *this;
    Clear();
    return *this += other;
  }
  GpuShares& operator=(GpuShares&&) = default;

  [[nodiscard]] GpuShare operator[](GpuResourceId resource) const {
    if (Index(resource) == 0) return first_;
    return Index(resource) < size() ? (*rest_)[Index(resource) - 1] : GpuShare{};
  }
  GpuShare& At(GpuResourceId resource) {
    if (Index(resource) == 0) return first_;
    if (!rest_) rest_ = std::make_unique<std::vector<GpuShare>>();
    if (Index(resource) >= size()) rest_->resize(Index(resource));
    return (*rest_)[Index(resource) - 1];
  }
  // Calls `visit(resource, gpus)` for each that is not zero.
  template <typename Visit>
  void ForEach(Visit visit) const {
    if (first_ != GpuShare{}) visit(GpuResourceId{}, first_);
    if (!rest_) return;
    for (std::size_t i = 0; i < rest_->size(); ++i) {
      if ((*rest_)[i] != GpuShare{}) visit(IdAt<GpuResourceId>(i + 1), (*rest_)[i]);
    }
  }
  [[nodiscard]] GpuShare total() const {
    GpuShare sum;
    ForEach([&sum](GpuResourceId, GpuShare gpus) { sum += gpus; });
    return sum;
  }
  // The resource of which there is most. kNo if there are no GPUs.
  [[nodiscard]] GpuResourceId largest() const {
    auto found = kNo<GpuResourceId>;
    ForEach([&](GpuResourceId resource, GpuShare gpus) {
      if (gpus > (*this)[found]) found = resource;
    });
    return found;
  }

  // It keeps its memory.
  void Clear() {
    first_ = {};
    if (rest_) rest_->clear();
  }
  GpuShares& Add(const GpuShares& other, std::int64_t times) {
    other.ForEach([&](GpuResourceId resource, GpuShare gpus) { At(resource) += gpus * times; });
    return *this;
  }
  GpuShares& operator+=(const GpuShares& more) { return Add(more, 1); }
  GpuShares& operator-=(const GpuShares& less) { return Add(less, -1); }

  // Without what is negative, and with no more than `most` in all. The later resources give way.
  [[nodiscard]] GpuShares Within(GpuShare most) const {
    GpuShares kept;
    ForEach([&](GpuResourceId resource, GpuShare gpus) {
      most -= kept.At(resource) = std::max(std::min(gpus, most), GpuShare{});
    });
    return kept;
  }

  friend GpuShares operator-(GpuShares a, const GpuShares& b) { return std::move(a -= b); }
  friend bool operator==(const GpuShares& a, const GpuShares& b) {
    for (const GpuResourceId resource : IdsBelow<GpuResourceId>(std::max(a.size(), b.size()))) {
      if (a[resource] != b[resource]) return false;
    }
    return true;
  }

 private:
  [[nodiscard]] std::size_t size() const { return rest_ ? rest_->size() + 1 : 1; }

  GpuShare first_;
  std::unique_ptr<std::vector<GpuShare>> rest_;  // A pointer, so that a Job stays within its cache lines.
};

}  // namespace fakefleet
