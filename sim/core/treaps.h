#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>

#include "models/core/ids.h"
#include "models/core/random.h"
#include "models/core/time.h"

namespace fakefleet {

// Sets of items in order of rank, in which the next item that is short enough is found in O(log n), however many long
// ones come before it. A set is a treap whose nodes know the least length below them. It is named by its root, which is
// kNo while it is empty. An item is in one set at most, and no two items of a set share a rank.
template <Id Item, typename Rank>
class Treaps {
 public:
  void Insert(Item& root, Item item, Rank rank, Duration length) {
    nodes_.Reach(item) = {.rank = std::move(rank), .length = length, .weight = weights_.Next()};
    Item* link = &root;
    Node& added = nodes_[item];
    for (; *link != kNo<Item> && nodes_[*link].weight > added.weight; link = &ChildToward(*link, added.rank)) {
      nodes_[*link].least = std::min(nodes_[*link].least, length);
    }
    std::tie(added.left, added.right) = Split(*link, added.rank);
    *link = Update(item);
  }
  // Requires an item of that set.
  void Erase(Item& root, Item item) {
    if (root == item) {
      root = Join(nodes_[item].left, nodes_[item].right);
      return;
    }
    Erase(ChildToward(root, nodes_[item].rank), item);
    if (nodes_[root].least == nodes_[item].length) Update(root);
  }

  // The first item that ranks after `after` and is no longer than `longest`, or else kNo.
  [[nodiscard]] Item Next(Item root, const Rank& after, Duration longest = kForever) const {
    if (root == kNo<Item> || nodes_[root].least > longest) return kNo<Item>;
    const Node& node = nodes_[root];
    if (after < node.rank) {
      if (const Item found = Next(node.left, after, longest); found != kNo<Item>) return found;
      if (node.length <= longest) return root;
    }
    return Next(node.right, after, longest);
  }
  // The rank with which it was last inserted.
  [[nodiscard]] const Rank& RankOf(Item item) const { return nodes_[item].rank; }

 private:
  struct Node {
    Rank rank{};
    Duration length{}, least{};
    std::uint64_t weight = 0;  // Above those of its children.
    Item left = kNo<Item>, right = kNo<Item>;
  };

  Item& ChildToward(Item parent, const Rank& rank) {
    Node& node = nodes_[parent];
    return rank < node.rank ? node.left : node.right;
  }

  // These return the roots of the trees that they leave.
  Item Update(Item root) {
    Node& node = nodes_[root];
    node.least = node.length;
    for (const Item child : {node.left, node.right}) {
      if (child != kNo<Item>) node.least = std::min(node.least, nodes_[child].least);
    }
    return root;
  }
  std::pair<Item, Item> Split(Item root, const Rank& rank) {
    if (root == kNo<Item>) return {root, root};
    Item& child = ChildToward(root, rank);
    const auto [front, back] = Split(child, rank);
    const bool is_in_back = &child == &nodes_[root].left;
    child = is_in_back ? back : front;
    return is_in_back ? std::pair(front, Update(root)) : std::pair(Update(root), back);
  }
  Item Join(Item front, Item back) {
    if (front == kNo<Item>) return back;
    if (back == kNo<Item>) return front;
    if (nodes_[front].weight > nodes_[back].weight) {
      nodes_[front].right = Join(nodes_[front].right, back);
      return Update(front);
    }
    nodes_[back].left = Join(front, nodes_[back].left);
    return Update(back);
  }

  IdVector<Item, Node> nodes_;
  RandomStream weights_{0, "treap"};  // They only balance the trees, so they need no seed.
};

}  // namespace fakefleet
