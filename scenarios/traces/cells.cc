#include "scenarios/traces/cells.h"

#include <fmt/format.h>

#include <utility>

#include "models/core/amount.h"
#include "scenarios/tables/headings.h"
#include "scenarios/text/quantity.h"
#include "scenarios/text/quote.h"

namespace fakefleet {

std::optional<std::int64_t> RowCells::Quantity(TraceFact fact) const {
  constexpr std::int64_t kLeastLikelyBytes = 1 << 20;
  if ((*this)[fact].empty()) return std::nullopt;
  const bool is_cpu = fact == TraceFact::kCpu;
  const auto [digits, unit] = SplitOffUnit((*this)[fact]);
  std::string_view suffix = unit.empty() ? units_[fact].suffix : unit;
  // Kubernetes' own suffixes come first: its m is a thousandth.
  if (!is_cpu && !unit.empty() && !ParseQuantity(fmt::format("1{}", suffix)))
    suffix = MemorySuffix(suffix).value_or(suffix);

  std::optional<ParsedQuantity> quantity;
  if (!digits.empty() && digits.find_first_not_of("0123456789") == std::string_view::npos) {
    quantity = ParseQuantity(std::string(digits).append(suffix));
  } else if (const std::optional<double> number = table_.NumberIn(ColumnOf(fact), digits)) {
    quantity = ParseQuantity(fmt::format("{:.9f}{}", *number, suffix));
  }
  const std::int64_t amount = !quantity ? 0 : is_cpu ? quantity->thousandths : quantity->units;
  if (!quantity || quantity->negative || amount > kLargestAmount.value) {
    Refuse(fact, "a quantity", is_cpu ? "write it as in 8 or 500m" : "write it as in 64Gi");
    return std::nullopt;
  }
  if (!is_cpu && amount > 0 && amount < kLeastLikelyBytes && !units_[fact].is_stated) {
    table_.Warn(ColumnOf(fact),
                "a job asks for less than 1Mi of memory; unless bytes are meant, call the column memory (GiB)");
  }
  return amount;
}

void RowCells::Refuse(TraceFact fact, std::string_view wanted, std::string fix) const {
  table_.Error(ColumnOf(fact), fmt::format("{} is not {}", Quote(AsWritten(fact)), wanted), std::move(fix));
}

}  // namespace fakefleet
