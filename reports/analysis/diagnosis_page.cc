#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <tuple>

#include "models/kube/namespace_quota.h"
#include "models/results/guesses.h"
#include "reports/analysis/diagnosis.h"
#include "reports/text/accounts.h"
#include "reports/text/terminal.h"
#include "reports/text/words.h"

namespace fakefleet {
namespace {

// How many of each are shown.
struct DiagnosisLimits {
  std::size_t causes_in_full, causes, fixes, parts, name_columns, queues, disputes;
};
constexpr DiagnosisLimits kTerminalLimits{4, 10, 2, 3, 36, 8, 2};
constexpr DiagnosisLimits kFileLimits{30, 200, 6, 20, 400, 500, 30};

template <typename Items>
auto Leading(const Items& items, std::size_t most) {
  return std::span(items).first(std::min(most, items.size()));
}

page::Cell CardsCell(GpuShare gpus) {
  const double cards = Cards(gpus);
  const bool is_whole = gpus.value % kWholeCard.value == 0;
  return {is_whole ? WithCommas(static_cast<std::uint64_t>(cards)) : fmt::format("{:.2f}", cards), cards};
}
std::string GpuWords(GpuShare gpus) { return CardsCell(gpus).text + (gpus == kWholeCard ? " GPU" : " GPUs"); }
page::Cell TallyCell(std::uint64_t count) { return {WithCommas(count), static_cast<double>(count)}; }

bool IsWorking(const GpuAccount& account) { return account.metric == Metric::kGpuHoursUseful; }
LedgerAccount WordsOf(const GpuAccount& account) {
  if (IsWorking(account)) return {.label = "working", .meaning = "held by pods that run, with all of their job"};
  return *std::ranges::find(kLedgerAccounts, account.metric, &LedgerAccount::metric);
}

std::string SizeOfGroup(const CauseGroup& group) {
  return Counted(group.pods, "pod") + (group.gpus == GpuShare{} ? "" : ", " + GpuWords(group.gpus));
}

std::string PendingFinding(const ClusterDiagnosis& diagnosis) {
  if (diagnosis.groups.empty()) return "No pod is Pending.";
  GpuShare wanted;
  for (const CauseGroup& group : diagnosis.groups) wanted += group.gpus;
  std::uint64_t refused = 0;
  for (const UnmadePods& each : diagnosis.refused) refused += each.pods;
  std::vector<std::string> counts;
  for (const auto& [count, state] :
       {std::pair<std::uint64_t, std::string_view>{diagnosis.pending.size(), "Pending"}, {refused, "refused"}}) {
    if (count > 0) counts.push_back(fmt::format("{} {} {}", Counted(count, "pod"), count == 1 ? "is" : "are", state));
  }
  const CauseGroup& first = diagnosis.groups.front();
  const std::string pods =
      fmt::format("{}, asking for {}", fmt::join(counts, " and "), wanted == GpuShare{} ? "no GPU" : GpuWords(wanted));
  if (diagnosis.groups.size() == 1) return fmt::format("{}, because {}.", pods, first.cause);
  return fmt::format("{}, for {} causes. The largest ({}) is that {}.", pods, diagnosis.groups.size(),
                     SizeOfGroup(first), first.cause);
}

// All the GPUs of a cluster, or those of one resource of a mixed one.
struct GpuStock {
  std::string of;  // " of RESOURCE", or empty.
  GpuShare gpus;
  std::vector<GpuAccount> accounts;
};

std::vector<GpuStock> StocksOf(const ClusterDiagnosis& diagnosis) {
  std::vector<GpuStock> stocks;
  for (const auto& [resource, gpus] : diagnosis.resources) {
    stocks.push_back({.of = diagnosis.resources.size() > 1 ? " of " + resource : "", .gpus = gpus});
    for (const GpuAccount& account : diagnosis.accounts) stocks.back().accounts.push_back(account.Of(resource));
  }
  return stocks;
}

std::string StockFinding(const GpuStock& stock) {
  std::vector<const GpuAccount*> accounts;
  GpuShare unworked;
  for (const GpuAccount& account : stock.accounts) {
    if (IsWorking(account) || account.gpus == GpuShare{}) continue;
    accounts.push_back(&account);
    unworked += account.gpus;
  }
  if (accounts.empty()) return fmt::format("Every GPU{} works, {} in all.", stock.of, CardsCell(stock.gpus).text);
  if (!stock.of.empty() && stock.accounts.back().gpus == stock.gpus) {
    return fmt::format("No pod wants the {}{}.", GpuWords(stock.gpus), stock.of);
  }
  std::ranges::stable_sort(accounts, std::greater{}, &GpuAccount::gpus);
  std::vector<std::string> parts;
  for (const GpuAccount* account : accounts) {
    const std::string_view label = WordsOf(*account).label;
    const std::string_view lead = account->metric == Metric::kGpuHoursPolicy     ? "idle by "
                                  : account->metric == Metric::kGpuHoursNoDemand ? "with "
                                                                                 : "";
    parts.push_back(fmt::format("{} {}{}", CardsCell(account->gpus).text, lead, label));
  }
  return fmt::format("{} of {}{} do no work: {}.", CardsCell(unworked).text, GpuWords(stock.gpus), stock.of,
                     fmt::join(parts, ", "));
}

std::string GpuFinding(const ClusterDiagnosis& diagnosis, std::span<const GpuStock> stocks) {
  if (stocks.empty()) return "The cluster has no GPUs.";
  std::string text;
  for (const GpuStock& stock : stocks) text += (text.empty() ? "" : " ") + StockFinding(stock);
  if (diagnosis.gpus_not_counted > GpuShare{} && diagnosis.accounts.back().gpus > GpuShare{}) {
    text += fmt::format(" Pods that no scheduler sees ask for {}, which does not count as demand.",
                        GpuWords(diagnosis.gpus_not_counted));
  }
  return text;
}

std::string FixWords(const Suggestion& fix) {
  std::string text = "Fix: " + fix.change;
  if (!fix.node.empty()) text += fmt::format("; it then passes the filters on {}", fix.node);
  return fix.hurts.empty() ? text : fmt::format("{}. Hurts: {}", text, fix.hurts);
}

void AddCauses(const ClusterDiagnosis& diagnosis, const DiagnosisLimits& limits, page::Page& page) {
  for (const CauseGroup& group : Leading(diagnosis.groups, limits.causes_in_full)) {
    page::Bullets bullets{group.details};
    const std::string who = group.pods == 1 ? group.example : fmt::format("Such as {}", group.example);
    if (bullets.items.empty()) {
      bullets.items.push_back(who);
    } else {
      bullets.items.front().insert(0, who + ": ");
    }
    for (const Suggestion& fix : Leading(group.fixes, limits.fixes)) bullets.items.push_back(FixWords(fix));
    page.sections.push_back({fmt::format("{}: {}", SizeOfGroup(group), group.cause), {std::move(bullets)}});
  }
  if (diagnosis.groups.size() <= limits.causes_in_full) return;
  page::Bullets bullets;
  for (const CauseGroup& group : Leading(diagnosis.groups, limits.causes).subspan(limits.causes_in_full)) {
    bullets.items.push_back(fmt::format("{}: {}", SizeOfGroup(group), group.cause));
  }
  if (diagnosis.groups.size() > limits.causes) {
    bullets.items.push_back(fmt::format("and {} more", WithCommas(diagnosis.groups.size() - limits.causes)));
  }
  page.sections.push_back({"Smaller causes (--json has their pods and fixes)", {std::move(bullets)}});
}

page::Section GpuSection(const GpuStock& stock, std::string chart_id, const DiagnosisLimits& limits) {
  page::Table table{.columns = {"Account", "GPUs", "What", "Where"}};
  page::StackedBars bars{.axis = {.title = "GPUs", .unit = page::Unit::kGpus}, .categories = {"Now"}};
  for (const GpuAccount& account : stock.accounts) {
    if (account.gpus == GpuShare{}) continue;
    const LedgerAccount words = WordsOf(account);
    bars.series.push_back({std::string(words.label), {Cards(account.gpus)}});
    table.rows.push_back({{std::string(words.label)}, CardsCell(account.gpus), {std::string(words.meaning)}, {}});
    for (const GpuPart& part : Leading(account.parts, limits.parts)) {
      const std::vector<std::string>& names = part.pods.empty() ? part.nodes : part.pods;
      const std::vector<std::string_view> views(names.begin(), names.end());
      table.rows.push_back({{},
                            {},
                            {fmt::format("{} {}", CardsCell(part.gpus).text, part.what)},
                            {NameRanges(views, limits.name_columns)}});
    }
    if (account.parts.size() > limits.parts) {
      table.rows.push_back({{}, {}, {fmt::format("and {} more", WithCommas(account.parts.size() - limits.parts))}, {}});
    }
  }
  return {
      fmt::format("The {}{}", GpuWords(stock.gpus), stock.of),
      {std::move(table), page::Chart{.id = std::move(chart_id), .title = "GPUs by account", .data = std::move(bars)}}};
}

page::Section StuckSection(const ClusterDiagnosis& diagnosis, const DiagnosisLimits& limits) {
  page::Bullets bullets;
  for (const GpuAccount& account : diagnosis.accounts) {
    for (const GpuPart& part : Leading(account.parts, limits.parts)) {
      // A waiting pod's fix may have said it already.
      const auto has_said = [&](const CauseGroup& group) {
        return std::ranges::any_of(group.fixes,
                                   [&](const auto& fix) { return fix.change.ends_with(part.fix->change); });
      };
      if (!part.fix || std::ranges::any_of(Leading(diagnosis.groups, limits.causes_in_full), has_said)) continue;
      bullets.items.push_back(part.detail);
      bullets.items.push_back(FixWords(*part.fix));
    }
  }
  if (bullets.items.empty()) return {};
  return {"Stuck pods that hold GPUs", {std::move(bullets)}};
}

page::Cell QuotaCell(const QueueStanding& queue, std::optional<double> amount) {
  if (!amount) return {"-"};
  if (queue.is_of_gpus) return {fmt::format("{}", std::round(*amount * 100) / 100), amount};
  return {FormatQuantity(ResourceOfQuotaKey(queue.use.resource).value_or(queue.use.resource),
                         {std::llround(std::min(*amount, 9e18))}),
          amount};
}

// Those of GPUs, and any other that is nearly used up. Queues in which pods wait come first.
page::Section QueueSection(const ClusterDiagnosis& diagnosis, const DiagnosisLimits& limits) {
  constexpr double kNearlyUsedUp = 0.8;
  const auto part_used = [](const QueueStanding& queue) {
    return queue.use.quota > 0 ? queue.use.used / *queue.use.quota : 0;
  };
  std::set<std::pair<std::string, std::string>> with_gpus;
  for (const QueueStanding& queue : diagnosis.queues) {
    if (queue.is_of_gpus) with_gpus.emplace(queue.use.kind, queue.use.name);
  }
  std::vector<QueueStanding> queues = diagnosis.queues;
  std::erase_if(queues, [&](const QueueStanding& queue) {
    return !queue.is_of_gpus && part_used(queue) < kNearlyUsedUp &&
           with_gpus.contains({queue.use.kind, queue.use.name});
  });
  if (queues.empty()) return {};
  std::ranges::stable_sort(queues, std::greater{},
                           [&](const QueueStanding& queue) { return std::pair(queue.pods_waiting, part_used(queue)); });
  const bool has_shares = std::ranges::any_of(queues, [](const auto& queue) { return queue.use.deserved.has_value(); });
  page::Table table{.columns = {"Name", "Resource", "Used", "Quota", "Pods waiting"}};
  if (has_shares) table.columns.emplace_back("Deserved");
  for (const QueueStanding& queue : Leading(queues, limits.queues)) {
    const QueueUse& use = queue.use;
    table.rows.push_back({{fmt::format("{} {}", use.kind, use.name)},
                          {use.flavor.empty() ? use.resource : fmt::format("{} in {}", use.resource, use.flavor)},
                          QuotaCell(queue, use.used),
                          QuotaCell(queue, use.quota),
                          TallyCell(queue.pods_waiting)});
    if (has_shares) table.rows.back().push_back(QuotaCell(queue, use.deserved));
  }
  page::Section section{"Queues and quotas", {std::move(table)}};
  if (queues.size() > limits.queues) {
    section.blocks.emplace_back(page::Paragraph{fmt::format("--json has {} more.", queues.size() - limits.queues)});
  }
  return section;
}

// One pod of each group.
page::Section DisputeSection(const ClusterDiagnosis& diagnosis, const DiagnosisLimits& limits) {
  page::Bullets bullets;
  std::set<std::size_t> groups;
  for (const WaitingPod& pod : diagnosis.pending) {
    if (!pod.is_disputed || groups.size() == limits.disputes || !groups.insert(pod.group).second) continue;
    const std::string said =
        pod.message.substr(0, std::min(pod.message.find(" preemption: "), pod.message.find(" no new claims")));
    bullets.items.push_back(fmt::format("{}. The cluster: {} The model: {}", pod.pod,
                                        said.empty() ? "Pending, for no stated reason." : fmt::format("\"{}\"", said),
                                        pod.model_message));
  }
  if (groups.empty()) return {};
  return {"Where the model and the cluster disagree", {std::move(bullets)}};
}

std::string DisputeFinding(const ClusterDiagnosis& diagnosis) {
  const auto disputed = static_cast<std::uint64_t>(std::ranges::count_if(diagnosis.pending, &WaitingPod::is_disputed));
  if (disputed == 0) return "";
  return fmt::format("The model disagrees with the cluster about {}. The cluster's word is shown as the cause.",
                     Counted(disputed, "pod"));
}

}  // namespace

page::Page DiagnosisPage(const ClusterDiagnosis& diagnosis, DiagnosisMedium medium,
                         const std::string& explain_command) {
  const DiagnosisLimits& limits = medium == DiagnosisMedium::kFile ? kFileLimits : kTerminalLimits;
  const std::string when = !diagnosis.at                ? "as the dump stands"
                           : *diagnosis.at == SimTime{} ? "at time 0"
                                                        : "after " + FormatDuration(diagnosis.at->since_start);
  const std::vector<GpuStock> stocks = StocksOf(diagnosis);
  page::Page page{
      .title = fmt::format("Diagnosis of {} under {}, {}", Counted(diagnosis.nodes, "node"), diagnosis.policy, when),
      .findings = GuessFindings(diagnosis.warnings, {PendingFinding(diagnosis), GpuFinding(diagnosis, stocks)})};
  if (std::string finding = DisputeFinding(diagnosis); !finding.empty()) page.findings.push_back(std::move(finding));
  if (diagnosis.has_more_to_come) page.findings.emplace_back("For jobs and events that come later, add --at TIME.");
  page.figures = {{.label = "Pending pods", .cell = TallyCell(diagnosis.pending.size())},
                  {.label = "GPUs", .cell = CardsCell(diagnosis.gpus)},
                  {.label = "GPUs working", .cell = CardsCell(diagnosis.accounts.front().gpus)}};
  AddCauses(diagnosis, limits, page);
  for (std::size_t i = 0; i < stocks.size(); ++i) {
    page.sections.push_back(GpuSection(stocks[i], i == 0 ? "gpus" : fmt::format("gpus-{}", i + 1), limits));
  }
  for (const auto make : {StuckSection, QueueSection, DisputeSection}) {
    if (page::Section section = make(diagnosis, limits); !section.blocks.empty())
      page.sections.push_back(std::move(section));
  }
  if (medium == DiagnosisMedium::kFile && !diagnosis.warnings.empty()) {
    page.sections.push_back({"Warnings", {page::Bullets{diagnosis.warnings}}});
  }
  if (!diagnosis.groups.empty()) {
    const CauseGroup& first = diagnosis.groups.front();
    page.sections.push_back(
        {"No fix above was run. To try changes for one pod, and see whom they hurt",
         {page::CommandLine{fmt::format("{} --pod {}", explain_command, ShellQuote(first.example))}}});
  }
  return page;
}

}  // namespace fakefleet
