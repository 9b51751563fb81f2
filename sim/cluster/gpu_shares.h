#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include "models/core/amount.h"
#include "models/core/ids.h"

namespace fakefleet {

// A resource whose units are cards or parts of them; see GpuResources.
enum class GpuResourceId : std::uint32_t {};

// So many GPUs of each resource. Most runs have one resource. It then takes no memory beyond itself, and what handles
// the others is kept out of line.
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
    return Index(resource) == 0 ? first_ : OfRest(resource);
  }
  GpuShare& At(GpuResourceId resource) { return Index(resource) == 0 ? first_ : AtRest(resource); }
  // Calls `visit(resource, gpus)` for each that is not zero.
  template <typename Visit>
  void ForEach(Visit visit) const {
    if (first_ != GpuShare{}) visit(GpuResourceId{}, first_);
    if (rest_) ForEachOfRest(visit);
  }
  [[nodiscard]] GpuShare total() const {
    return rest_ ? std::accumulate(rest_->begin(), rest_->end(), first_) : first_;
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
    first_ += other.first_ * times;
    if (other.rest_) other.ForEachOfRest([=, this](GpuResourceId of, GpuShare gpus) { AtRest(of) += gpus * times; });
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
    return a.first_ == b.first_ && ((!a.rest_ && !b.rest_) || a.HasSameRest(b));
  }

 private:
  [[nodiscard]] std::size_t size() const { return rest_ ? rest_->size() + 1 : 1; }
  [[gnu::noinline, gnu::pure, nodiscard]] GpuShare OfRest(GpuResourceId resource) const {
    return Index(resource) < size() ? (*rest_)[Index(resource) - 1] : GpuShare{};
  }
  [[gnu::noinline]] GpuShare& AtRest(GpuResourceId resource) {
    if (!rest_) rest_ = std::make_unique<std::vector<GpuShare>>();
    if (Index(resource) >= size()) rest_->resize(Index(resource));
    return (*rest_)[Index(resource) - 1];
  }
  template <typename Visit>
  [[gnu::noinline]] void ForEachOfRest(Visit visit) const {
    for (std::size_t i = 0; i < rest_->size(); ++i) {
      if ((*rest_)[i] != GpuShare{}) visit(IdAt<GpuResourceId>(i + 1), (*rest_)[i]);
    }
  }
  [[gnu::noinline, nodiscard]] bool HasSameRest(const GpuShares& other) const {
    for (std::size_t i = 1; i < std::max(size(), other.size()); ++i) {
      if (OfRest(IdAt<GpuResourceId>(i)) != other.OfRest(IdAt<GpuResourceId>(i))) return false;
    }
    return true;
  }

  GpuShare first_;
  std::unique_ptr<std::vector<GpuShare>> rest_;  // A pointer, so that a Job stays within its cache lines.
};

}  // namespace fakefleet
