#include "sim/policy/disciplines/backfill/estimate_lines.h"

#include <algorithm>

namespace fakefleet {

void EstimateLines::Insert(GangId id, GangShapeId shape, Rank rank, Duration estimate) {
  // Knuth's MMIX generator. The weights only balance the tree, so they need no seed.
  constexpr std::uint64_t kMultiplier = 6364136223846793005U;
  constexpr std::uint64_t kIncrement = 1442695040888963407U;
  draw_ = draw_ * kMultiplier + kIncrement;
  nodes_.Reach(id) = {
      .rank = rank, .estimate = estimate, .weight = static_cast<std::uint32_t>(draw_ >> 32U), .shape = shape};
  Line& line = lines_.Reach(shape);
  if (line.root == kNo<GangId>) {
    line.position = occupied_.size();
    occupied_.push_back(shape);
  }
  line.root = With(line.root, id);
}

void EstimateLines::Erase(GangId id) {
  Line& line = lines_[std::exchange(nodes_[id].shape, kNo<GangShapeId>)];
  line.root = Without(line.root, id);
  if (line.root != kNo<GangId>) return;
  lines_[occupied_.back()].position = line.position;
  occupied_[line.position] = occupied_.back();
  occupied_.pop_back();
}

GangId EstimateLines::Update(GangId root) {
  Node& node = nodes_[root];
  node.least = node.estimate;
  for (const GangId child : {node.left, node.right}) {
    if (child != kNo<GangId>) node.least = std::min(node.least, nodes_[child].least);
  }
  return root;
}

std::pair<GangId, GangId> EstimateLines::Split(GangId root, Rank rank) {
  if (root == kNo<GangId>) return {root, root};
  Node& node = nodes_[root];
  if (node.rank < rank) {
    const auto [front, back] = Split(node.right, rank);
    node.right = front;
    return {Update(root), back};
  }
  const auto [front, back] = Split(node.left, rank);
  node.left = back;
  return {front, Update(root)};
}

GangId EstimateLines::Join(GangId front, GangId back) {
  if (front == kNo<GangId>) return back;
  if (back == kNo<GangId>) return front;
  if (nodes_[front].weight > nodes_[back].weight) {
    nodes_[front].right = Join(nodes_[front].right, back);
    return Update(front);
  }
  nodes_[back].left = Join(front, nodes_[back].left);
  return Update(back);
}

GangId EstimateLines::With(GangId root, GangId id) {
  Node& added = nodes_[id];
  if (root == kNo<GangId> || added.weight > nodes_[root].weight) {
    std::tie(added.left, added.right) = Split(root, added.rank);
    return Update(id);
  }
  Node& node = nodes_[root];
  GangId& child = added.rank < node.rank ? node.left : node.right;
  child = With(child, id);
  node.least = std::min(node.least, added.estimate);
  return root;
}

GangId EstimateLines::Without(GangId root, GangId id) {
  Node& node = nodes_[root];
  if (root == id) return Join(node.left, node.right);
  GangId& child = nodes_[id].rank < node.rank ? node.left : node.right;
  child = Without(child, id);
  return node.least == nodes_[id].estimate ? Update(root) : root;
}

GangId EstimateLines::Find(GangId root, Rank after, Duration longest) const {
  if (root == kNo<GangId> || nodes_[root].least > longest) return kNo<GangId>;
  const Node& node = nodes_[root];
  if (node.rank > after) {
    if (const GangId found = Find(node.left, after, longest); found != kNo<GangId>) return found;
    if (node.estimate <= longest) return root;
  }
  return Find(node.right, after, longest);
}

}  // namespace fakefleet
