#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "models/core/time.h"

// The notations of Slurm's accounting. Each function returns nothing for text of another form.
namespace fakefleet {

// A length of time, in which two parts are minutes and seconds.
std::optional<Duration> ParseSlurmDuration(std::string_view text);

// Bytes, from a number with one of K, M, G, T and P, which are powers of 1024. Without one it is M.
std::optional<std::int64_t> ParseSlurmMemory(std::string_view text);

// What a whole job holds.
struct SlurmResources {
  std::optional<std::int64_t> cpus, memory_bytes, nodes;
  std::int64_t gpus = 0;
};

// TRES, as in cpu=8,mem=64G,node=1,gres/gpu=2, or the older GRES, as in gpu:v100:2.
std::optional<SlurmResources> ParseSlurmResources(std::string_view text);

}  // namespace fakefleet
