#include "models/hardware/gpu_catalogue.h"

#include <algorithm>
#include <array>

namespace fakefleet {
namespace {

// Where an instance of a seven-slice card may begin.
constexpr std::uint8_t kAnyOfSeven = 0b0111'1111, kEven = 0b0101'0101, kEvenBelowSix = 0b0001'0101;
constexpr std::uint8_t kEitherHalf = 0b0001'0001, kFirst = 0b1;

// clang-format off
// Name, compute and memory slices, most, starts, multiprocessors, MiB, {copy, decoder, jpeg, ofa}.
constexpr auto kA30 = std::to_array<MigProfile>({
    {"1g.6gb",     1, 1, 4, 0b1111, 14,  5952, {1, 0, 0, 0}},
    {"1g.6gb+me",  1, 1, 1, 0b1111, 14,  5952, {1, 1, 1, 1}},
    {"2g.12gb",    2, 2, 2, 0b0101, 28, 11968, {2, 2, 0, 0}},
    {"2g.12gb+me", 2, 2, 1, 0b0101, 28, 11968, {2, 2, 1, 1}},
    {"4g.24gb",    4, 4, 1, kFirst, 56, 24000, {4, 4, 1, 1}},
});
constexpr auto kA100Of40Gb = std::to_array<MigProfile>({
    {"1g.5gb",     1, 1, 7, kAnyOfSeven,   14,  4864, {1, 0, 0, 0}},
    {"1g.5gb+me",  1, 1, 1, kAnyOfSeven,   14,  4864, {1, 1, 1, 1}},
    {"1g.10gb",    1, 2, 4, kEven,         14,  9856, {1, 1, 0, 0}},
    {"2g.10gb",    2, 2, 3, kEvenBelowSix, 28,  9856, {2, 1, 0, 0}},
    {"3g.20gb",    3, 4, 2, kEitherHalf,   42, 19968, {3, 2, 0, 0}},
    {"4g.20gb",    4, 4, 1, kFirst,        56, 19968, {4, 2, 0, 0}},
    {"7g.40gb",    7, 8, 1, kFirst,        98, 40192, {7, 5, 1, 1}},
});
constexpr auto kA100Of80Gb = std::to_array<MigProfile>({
    {"1g.10gb",    1, 1, 7, kAnyOfSeven,   14,  9728, {1, 0, 0, 0}},
    {"1g.10gb+me", 1, 1, 1, kAnyOfSeven,   14,  9728, {1, 1, 1, 1}},
    {"1g.20gb",    1, 2, 4, kEven,         14, 19968, {1, 1, 0, 0}},
    {"2g.20gb",    2, 2, 3, kEvenBelowSix, 28, 19968, {2, 1, 0, 0}},
    {"3g.40gb",    3, 4, 2, kEitherHalf,   42, 40192, {3, 2, 0, 0}},
    {"4g.40gb",    4, 4, 1, kFirst,        56, 40192, {4, 2, 0, 0}},
    {"7g.80gb",    7, 8, 1, kFirst,        98, 80896, {7, 5, 1, 1}},
});
constexpr auto kH100 = std::to_array<MigProfile>({
    {"1g.10gb",    1, 1, 7, kAnyOfSeven,    16,  9984, {1, 1, 1, 0}},
    {"1g.10gb+me", 1, 1, 1, kAnyOfSeven,    16,  9984, {1, 1, 1, 1}},
    {"1g.20gb",    1, 2, 4, kEven,          26, 20096, {1, 1, 1, 0}},
    {"2g.20gb",    2, 2, 3, kEvenBelowSix,  32, 20096, {2, 2, 2, 0}},
    {"3g.40gb",    3, 4, 2, kEitherHalf,    60, 40320, {3, 3, 3, 0}},
    {"4g.40gb",    4, 4, 1, kFirst,         64, 40320, {4, 4, 4, 0}},
    {"7g.80gb",    7, 8, 1, kFirst,        132, 80896, {8, 7, 7, 1}},
});
constexpr auto kH200 = std::to_array<MigProfile>({
    {"1g.18gb",    1, 1, 7, kAnyOfSeven,    16,  16384, {1, 1, 1, 0}},
    {"1g.18gb+me", 1, 1, 1, kAnyOfSeven,    16,  16384, {1, 1, 1, 1}},
    {"1g.35gb",    1, 2, 4, kEven,          26,  33280, {1, 1, 1, 0}},
    {"2g.35gb",    2, 2, 3, kEvenBelowSix,  32,  33280, {2, 2, 2, 0}},
    {"3g.71gb",    3, 4, 2, kEitherHalf,    60,  71424, {3, 3, 3, 0}},
    {"4g.71gb",    4, 4, 1, kFirst,         64,  71424, {4, 4, 4, 0}},
    {"7g.141gb",   7, 8, 1, kFirst,        132, 143104, {8, 7, 7, 1}},
});
constexpr auto kB200 = std::to_array<MigProfile>({
    {"1g.23gb",    1, 1, 7, kAnyOfSeven,    18,  20992, { 2, 1, 1, 0}},
    {"1g.23gb+me", 1, 1, 1, kAnyOfSeven,    18,  20992, { 2, 1, 1, 1}},
    {"1g.45gb",    1, 2, 4, kEven,          30,  45312, { 2, 1, 1, 0}},
    {"2g.45gb",    2, 2, 3, kEvenBelowSix,  36,  45312, { 3, 2, 2, 0}},
    {"3g.90gb",    3, 4, 2, kEitherHalf,    70,  91136, { 6, 3, 3, 0}},
    {"4g.90gb",    4, 4, 1, kFirst,         72,  91136, { 8, 4, 4, 0}},
    {"7g.180gb",   7, 8, 1, kFirst,        148, 182784, {16, 7, 7, 1}},
});

using enum NvlinkWiring;

// Product, family, capability, PCI ID, MiB, multiprocessors, FP16, FP32, PCIe, NVLink, links, wiring, MIG.
constexpr auto kModels = std::to_array<GpuModel>({
    {"Tesla-V100-SXM2-16GB",  "volta",         7, 0, 0x1DB110DE,  16384,  80,  125, 15.7,  32,  300,  6, kCubeMesh, {}},
    {"Tesla-T4",              "turing",        7, 5, 0x1EB810DE,  15360,  40,   65,  8.1,  32,    0,  0, kNone, {}},
    {"NVIDIA-A10",            "ampere",        8, 6, 0x223610DE,  23028,  72,  125, 31.2,  64,    0,  0, kNone, {}},
    {"NVIDIA-L4",             "ada-lovelace",  8, 9, 0x27B810DE,  23034,  58,  121, 30.3,  64,    0,  0, kNone, {}},
    {"NVIDIA-L40S",           "ada-lovelace",  8, 9, 0x26B910DE,  46068, 142,  362, 91.6,  64,    0,  0, kNone, {}},
    {"NVIDIA-A30",            "ampere",        8, 0, 0x20B710DE,  24576,  56,  165, 10.3,  64,  200,  4, kBridgedPairs, kA30},
    {"NVIDIA-A100-SXM4-40GB", "ampere",        8, 0, 0x20B010DE,  40960, 108,  312, 19.5,  64,  600, 12, kSwitched, kA100Of40Gb},
    {"NVIDIA-A100-SXM4-80GB", "ampere",        8, 0, 0x20B210DE,  81920, 108,  312, 19.5,  64,  600, 12, kSwitched, kA100Of80Gb},
    {"NVIDIA-H100-80GB-HBM3", "hopper",        9, 0, 0x233010DE,  81559, 132,  989, 67,   128,  900, 18, kSwitched, kH100},
    {"NVIDIA-H200",           "hopper",        9, 0, 0x233510DE, 143771, 132,  989, 67,   128,  900, 18, kSwitched, kH200},
    {"NVIDIA-B200",           "blackwell",    10, 0, 0x290110DE, 183359, 148, 2250, 75,   128, 1800, 18, kSwitched, kB200},
});
// clang-format on

// Whether `given` is `name`, in which any `sign` may have been written as `stand_in`.
bool Spells(std::string_view given, std::string_view name, char sign, char stand_in) {
  return std::ranges::equal(given, name, [&](char a, char b) { return a == b || (a == stand_in && b == sign); });
}

}  // namespace

const MigProfile* GpuModel::FindMigProfile(std::string_view name) const {
  for (const MigProfile& profile : mig_profiles) {
    if (Spells(name, profile.name, '+', '.')) return &profile;
  }
  return nullptr;
}

std::optional<double> GpuModel::MigSmShare(std::string_view profile_name) const {
  const MigProfile* profile = FindMigProfile(profile_name);
  if (profile == nullptr) return std::nullopt;
  return static_cast<double>(profile->multiprocessors) / multiprocessors;
}

std::span<const GpuModel> GpuModels() { return kModels; }

const GpuModel* FindGpuModel(std::string_view product) {
  constexpr std::string_view kBrand = "NVIDIA-";
  for (const GpuModel& model : kModels) {
    const std::string_view old_name = model.product.substr(model.product.starts_with(kBrand) ? kBrand.size() : 0);
    if (Spells(product, model.product, '-', ' ') || Spells(product, old_name, '-', ' ')) return &model;
  }
  return nullptr;
}

}  // namespace fakefleet
