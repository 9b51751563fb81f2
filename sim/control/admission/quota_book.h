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
  struct Terms {
    // If no amount of free quota would admit the pod: why, as the text that follows the pod's name.
    std::string flaw;
    bool is_invalid = false;  // The flaw is a 422, and not a 403.
    ChargeId charge{};
  };

  // Both must outlive it.
  QuotaBook(const AdmissionConfig& config, const Catalog& catalog);

  const Terms& TermsOf(PodSeriesId series);
  [[nodiscard]] const std::vector<Item>& operator[](ChargeId id) const { return *charges_[id]; }
  [[nodiscard]] const std::vector<Counter>& counters() const { return counters_; }

  [[nodiscard]] bool HasRoom(ChargeId id) const;
  void Take(ChargeId id);
  // A pod that has ended and is not deleted still counts as an object.
  void GiveBack(ChargeId id, bool is_deleted);

  // The API server's answer to a pod of that name. Empty if it would admit it now.
  std::string Refusal(PodSeriesId series, std::string_view pod_name);

 private:
  Terms Examine(const PodTemplate& pod, const std::string& namespace_name);

  const AdmissionConfig& config_;
  const Catalog& catalog_;
  std::vector<Counter> counters_;  // Those of one quota are together, sorted by key.
  std::map<std::pair<const NamespaceQuota*, std::string_view>, std::size_t> counter_of_;
  std::map<std::pair<const PodTemplate*, std::string_view>, Terms> terms_;  // By template and namespace.
  IdVector<PodSeriesId, const Terms*> terms_of_series_;
  std::map<std::vector<Item>, ChargeId> charge_ids_;
  IdVector<ChargeId, const std::vector<Item>*> charges_;
};

}  // namespace fakefleet
