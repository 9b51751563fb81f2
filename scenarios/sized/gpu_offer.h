#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "models/scenario/node_group.h"

namespace fakefleet {

// Which GPU resources some nodes offer, and how much of each the largest of them has.
class GpuOffer {
 public:
  // A pool must have been read without a mistake.
  void Add(const NodeGroup& group);

  [[nodiscard]] bool Has(std::string_view resource) const { return most_.contains(resource); }
  // What a bare number of GPUs means: the only resource on offer, or else kDefaultGpuResource.
  [[nodiscard]] std::string DefaultResource() const;
  // The most that a pod without a manifest can take: units, if the resource is named as a part of a card, and else
  // whole cards. If no node has its cards whole, the most that one would have once an event made them so.
  [[nodiscard]] std::int64_t LargestNode(std::string_view resource) const;
  [[nodiscard]] std::vector<std::string_view> Names() const;
  // Whether some node's cards of that resource are shared out by millicores, which a part of a card must then ask for.
  [[nodiscard]] bool SharesByMillicores(std::string_view resource) const {
    return Has(resource) && most_.find(resource)->second.has_millicores;
  }

 private:
  struct NodeGpus {
    std::int64_t whole = 0, divided = 0;
    bool has_millicores = false;
  };

  std::map<std::string, NodeGpus, std::less<>> most_;
};

}  // namespace fakefleet
