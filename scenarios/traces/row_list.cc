#include "scenarios/traces/row_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/kube/api/names.h"
#include "scenarios/text/quote.h"
#include "scenarios/text/scan.h"

namespace fakefleet {
namespace {

using enum TraceFact;

}  // namespace

Location RowList::Place() const {
  Location place = row_.table().Locate(TableColumn{});
  place.path.clear();
  return place;
}

void RowList::CheckNames() const {
  const auto check = [this](TraceFact fact, const std::string& name, NameForm form, std::string_view what) {
    if (name.empty() || HasForm(name, form)) return;
    row_.table().Error(row_.ColumnOf(fact), fmt::format("{} cannot name {}", Quote(name), what),
                       "use up to 63 lower-case letters, digits and inner dashes");
  };
  check(kNamespace, asks_.namespace_name, NameForm::kDnsLabel, "a namespace");
  check(kQueue, asks_.queue, NameForm::kLabelValue, "a queue");
}

// Counts one more job of the kind. Without a `place`, it is the present row's.
std::uint32_t RowList::AddKind(const RowKind& asks, const Location* place) {
  if (read_.kinds.empty() || read_.kinds[last_variant_].asks != asks) {
    const auto [entry, is_new] = variants_.try_emplace(asks, read_.kinds.size());
    last_variant_ = entry->second;
    if (is_new) read_.kinds.push_back({.asks = asks, .place = place != nullptr ? *place : Place()});
    if (is_new && place == nullptr) CheckNames();
  }
  ++read_.kinds[last_variant_].rows;
  return last_variant_;
}

void RowList::Append(std::string_view name) {
  read_.trace.rows.push_back(needs_times_ ? times_.Read(read_.trace.rows.size()) : TraceRow{});
  if (row_.Has(kName)) read_.trace.names.emplace_back(name);
}

// In the Standard Workload Format, a job that was swapped out has a line for each piece, of status 2, 3 or 4. A line
// for the whole job may come before them.
bool RowList::ContinuesLastJob() {
  const bool is_piece = scan::IsOneOf(row_[kStatus], {"2", "3", "4"});
  if (!is_piece || read_.trace.names.empty() || read_.trace.names.back() != row_.AsWritten(kName)) {
    is_last_in_pieces_ = is_piece;
    return false;
  }
  Duration& duration = read_.trace.rows.back().duration;
  if (is_last_in_pieces_ && needs_times_) duration = std::min(duration + times_.Span(kDuration), kLongestTime);
  return true;
}

// The components start together, so they are one gang, which lasts as long as the longest.
void RowList::AddComponent(std::string_view job, std::string_view component) {
  std::vector<TraceRow>& rows = read_.trace.rows;
  std::vector<Joint>& runs = joints_[std::string(job)];
  if (runs.empty() || !runs.back().components.emplace(component).second) {
    CheckNames();
    runs.push_back({.position = rows.size(), .components = {std::string(component)}, .asks = asks_, .place = Place()});
    Append(row_.ColumnOf(kName) == row_.ColumnOf(kSlurmId) ? job : row_.AsWritten(kName));
    return;
  }
  Joint& joint = runs.back();
  joint.asks.parts.insert(joint.asks.parts.end(), asks_.parts.begin(), asks_.parts.end());
  if (!needs_times_) return;
  const TraceRow times = times_.Read(joint.position);
  TraceRow& whole = rows[joint.position];
  whole.submit = std::max(whole.submit, times.submit);
  whole.duration = std::max(whole.duration, times.duration);
  whole.estimate = std::max(whole.estimate, times.estimate);
}

void RowList::Add() {
  if (row_.dialect() == TraceDialect::kStandardWorkload && ContinuesLastJob()) return;
  ReadKind(row_, asks_);
  const std::string_view id = row_.AsWritten(kSlurmId);
  if (const std::size_t plus = id.find('+'); plus != std::string_view::npos && scan::StartsWithDigit(id) &&
                                             std::ranges::all_of(id.substr(0, plus), scan::IsDigit)) {
    AddComponent(id.substr(0, plus), id.substr(plus));
    return;
  }
  Append(row_.AsWritten(kName));
  read_.trace.rows.back().variant = AddKind(asks_, nullptr);
}

TraceTable RowList::Finish() && {
  for (const auto& [id, runs] : joints_) {
    for (const Joint& joint : runs) read_.trace.rows[joint.position].variant = AddKind(joint.asks, &joint.place);
  }
  times_.Finish(read_.trace.rows);
  read_.from_the_start = times_.from_the_start();
  read_.has_dates = times_.has_dates();
  read_.dialect = row_.dialect();
  return std::move(read_);
}

}  // namespace fakefleet
