#include "models/hardware/network.h"

#include <algorithm>
#include <array>

#include "models/core/ascii.h"

namespace fakefleet {

std::string_view Name(LinkType type) { return type == LinkType::kInfiniBand ? "infiniband" : "ether"; }

bool IsRdmaResource(std::string_view name) {
  if (name.find('/') == std::string_view::npos) return false;
  // Short marks count only at the start of a word, or as a whole one: "processor" has "roce" in it.
  constexpr std::array<std::string_view, 10> kMarks{"rdma", "sriov",    "infiniband", " roce", " mlnx",
                                                    " mlx", " hostdev", " hca ",      " ib ",  " efa "};
  std::string words = " ";
  for (const char c : name) words += ascii::IsLetter(c) ? ascii::Lower(c) : ' ';
  words += ' ';
  const auto has = [&](std::string_view mark) { return words.find(mark) != std::string::npos; };
  // GPUs have virtual functions too, and those given to DPDK bypass the kernel's RDMA stack.
  if (words.starts_with(" gpu ") || has("dpdk")) return false;
  return std::ranges::any_of(kMarks, has);
}

}  // namespace fakefleet
