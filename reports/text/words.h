#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace fakefleet {

// "12,345"
std::string WithCommas(std::uint64_t number);

// "1 pod", "2,048 GPUs"
std::string Counted(std::uint64_t number, std::string_view noun);

// A part of 1 as "83%" or "99.7%". Only nothing is 0% and only everything is 100%.
std::string Percent(double part);

// "cpu-7, gpu-[0-63,70] and 12 more": names that differ only in a final number are joined, as Slurm joins them.
// Names are left out, and counted, once the text is `width` long.
std::string NameRanges(std::span<const std::string_view> names, std::size_t width);

}  // namespace fakefleet
