#include "models/kube/namespace_quota.h"
#include "models/results/guesses.h"
#include "reports/analysis/diagnosis.h"
#include "reports/text/json_text.h"

namespace fakefleet {
namespace {

nlohmann::json UnlessEmpty(const std::string& text) { return text.empty() ? nlohmann::json() : nlohmann::json(text); }

nlohmann::json CardsJson(GpuShare gpus) {
  const bool is_whole = gpus.value % kWholeCard.value == 0;
  return is_whole ? nlohmann::json(gpus.value / kWholeCard.value) : nlohmann::json(Cards(gpus));
}

nlohmann::json FixJson(const Suggestion& fix) {
  return {
      {"kind", fix.kind}, {"change", fix.change}, {"node", UnlessEmpty(fix.node)}, {"hurts", UnlessEmpty(fix.hurts)}};
}

nlohmann::json CauseJson(const CauseGroup& group) {
  nlohmann::json fixes = nlohmann::json::array();
  for (const Suggestion& fix : group.fixes) fixes.push_back(FixJson(fix));
  return {{"kind", group.kind},       {"cause", group.cause},     {"pods", group.pods}, {"gpus", CardsJson(group.gpus)},
          {"example", group.example}, {"details", group.details}, {"fixes", fixes}};
}

nlohmann::json QueueJson(const QueueStanding& queue) {
  const QueueUse& use = queue.use;
  const auto amount = [&use](std::optional<double> counted) {
    return counted ? nlohmann::json(*counted / (ResourceOfQuotaKey(use.resource) == kCpu ? 1000 : 1))
                   : nlohmann::json();
  };
  return {{"kind", use.kind},           {"name", use.name},
          {"resource", use.resource},   {"flavor", UnlessEmpty(use.flavor)},
          {"used", amount(use.used)},   {"deserved", amount(use.deserved)},
          {"quota", amount(use.quota)}, {"pods_waiting", queue.pods_waiting}};
}

std::string AccountKey(Metric metric) {
  constexpr std::string_view kPrefix = "gpu_hours_";
  return metric == Metric::kGpuHoursUseful ? "working" : std::string(Name(metric).substr(kPrefix.size()));
}

}  // namespace

std::string DiagnosisJson(const ClusterDiagnosis& diagnosis) {
  nlohmann::json json{{"policy", diagnosis.policy},
                      {"nodes", diagnosis.nodes},
                      {"at_s", diagnosis.at ? nlohmann::json(Seconds(*diagnosis.at)) : nlohmann::json()},
                      {"warnings", diagnosis.warnings},
                      {"guesses", GuessFindings(diagnosis.warnings)}};
  for (const char* key : {"pending", "refused", "groups", "queues"}) json[key] = nlohmann::json::array();
  for (const WaitingPod& pod : diagnosis.pending) {
    json["pending"].push_back({{"pod", pod.pod},
                               {"node", UnlessEmpty(pod.node)},
                               {"message", UnlessEmpty(pod.message)},
                               {"model_message", UnlessEmpty(pod.model_message)},
                               {"cause", diagnosis.groups[pod.group].cause},
                               {"kind", diagnosis.groups[pod.group].kind},
                               {"group", pod.group},
                               {"agrees", pod.agrees},
                               {"disputed", pod.is_disputed}});
  }
  for (const UnmadePods& pods : diagnosis.refused) {
    json["refused"].push_back(
        {{"example", pods.example}, {"message", pods.message}, {"pods", pods.pods}, {"group", pods.group}});
  }
  for (const CauseGroup& group : diagnosis.groups) json["groups"].push_back(CauseJson(group));
  json["gpus"]["total"] = CardsJson(diagnosis.gpus);
  json["resources"] = nlohmann::json::object();
  for (const auto& [resource, gpus] : diagnosis.resources) json["resources"][resource]["total"] = CardsJson(gpus);
  for (const GpuAccount& account : diagnosis.accounts) {
    json["gpus"][AccountKey(account.metric)] = CardsJson(account.gpus);
    for (const auto& [resource, gpus] : diagnosis.resources) {
      json["resources"][resource][AccountKey(account.metric)] = CardsJson(account.Of(resource).gpus);
    }
    nlohmann::json& parts = json["gpu_parts"][AccountKey(account.metric)] = nlohmann::json::array();
    for (const GpuPart& part : account.parts) {
      parts.push_back({{"what", part.what},
                       {"resource", part.resource},
                       {"gpus", CardsJson(part.gpus)},
                       {"nodes", part.nodes},
                       {"pods", part.pods},
                       {"detail", UnlessEmpty(part.detail)},
                       {"fix", part.fix ? FixJson(*part.fix) : nlohmann::json()}});
    }
  }
  for (const QueueStanding& queue : diagnosis.queues) json["queues"].push_back(QueueJson(queue));
  return JsonText(json) + '\n';
}

}  // namespace fakefleet
