#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "models/scenario/admission_config.h"
#include "sim/cluster/catalog.h"

namespace fakefleet {

// Shared by the pods that use the same of the same quotas.
enum class ChargeId : std::uint32_t {};

// What the LimitRanges and ResourceQuotas make of each series of pods, and how much of each quota is in use.
class QuotaBook {
 public:
  // One key of one quota.
  struct Counter {
    std::string_view namespace_name;
    const NamespaceQuota* quota = nullptr;
    std::string_view key;
    Amount hard, used;
  };
  struct Item {
    std::size_t counter = 0;
    Amount amount;
    auto operator<=>(const Item&) const = default;
  };
  enum class Step : std::uint8_t { kValidation, kLimitRange, kQuota };
  // count/pods counts a pod until it is deleted, and the other keys only until it ends.
  enum class Keys : std::uint8_t { kAll, kPodObjects, kOthers };
  struct Terms {
    // If no amount of free quota would admit the pod: why, as the text that follows the pod's name.
    std::string flaw;
    Step step = Step::kQuota;  // That finds the flaw.
    ChargeId charge{};
  };

  // Both must outlive it.
  QuotaBook(const AdmissionConfig& config, const Catalog& catalog);

  const Terms& TermsOf(PodSeriesId series);
  [[nodiscard]] const std::vector<Item>& operator[](ChargeId id) const { return *charges_[id]; }
  [[nodiscard]] const std::vector<Counter>& counters() const { return counters_; }
  // What a dump's status leaves out of a counter's use, until the quota is counted again.
  [[nodiscard]] Amount Uncounted(std::size_t counter) const { return uncounted_[counter]; }

  [[nodiscard]] bool HasRoom(ChargeId id) const;
  void Take(ChargeId id, Keys keys = Keys::kAll);
  void GiveBack(ChargeId id, Keys keys);

  // The API server's answer to a pod of that name. Empty if it would admit it now.
  std::string Refusal(PodSeriesId series, std::string_view pod_name);

 private:
  Terms Examine(const PodTemplate& pod, const std::string& namespace_name);

  const AdmissionConfig& config_;
  const Catalog& catalog_;
  std::vector<Counter> counters_;  // Those of one quota are together, sorted by key.
  std::vector<Amount> uncounted_;
  std::map<std::pair<const NamespaceQuota*, std::string_view>, std::size_t> counter_of_;
  std::map<std::pair<const PodTemplate*, std::string_view>, Terms> terms_;  // By template and namespace.
  IdVector<PodSeriesId, const Terms*> terms_of_series_;
  std::map<std::vector<Item>, ChargeId> charge_ids_;
  IdVector<ChargeId, const std::vector<Item>*> charges_;
};

}  // namespace fakefleet
