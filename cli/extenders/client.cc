#include "cli/extenders/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "cli/extenders/http.h"
#include "cli/interrupt.h"
#include "models/core/ascii.h"
#include "reports/render/objects.h"
#include "sim/extender_client.h"

// Speaks the JSON of k8s.io/kube-scheduler/extender/v1.
namespace fakefleet {
namespace {

using Json = nlohmann::json;

// As the API server stores them: every quantity is a string, and a limit alone is also a request.
void NormaliseResources(Json& written, const Container& container) {
  Json& resources = written["resources"];
  resources["requests"] = Quantities(container.requests);
  if (!resources.contains("limits")) return;
  for (Json& limit : resources["limits"]) {
    if (limit.is_number()) limit = limit.dump();
  }
}

Json PodObject(const ExtenderQuestion& question) {
  const PodTemplate& pod = *question.pod;
  Json object = pod.manifest.empty() ? Json::object() : Json::parse(pod.manifest);
  Json& metadata = object["metadata"];
  metadata["name"] = question.name;
  metadata["namespace"] = question.namespace_name;
  metadata["uid"] = fmt::format("00000000-0000-4000-8000-{:012x}", question.serial);
  metadata["labels"] = pod.labels;
  Json& spec = object["spec"];
  spec["schedulerName"] = pod.scheduler_name;
  spec["priority"] = pod.priority;
  for (const Container& container : pod.containers) {
    Json& list = spec[container.kind == ContainerKind::kApp ? "containers" : "initContainers"];
    const auto written = std::find_if(list.begin(), list.end(),
                                      [&](const Json& each) { return each.value("name", "") == container.name; });
    NormaliseResources(written != list.end()
                           ? *written
                           : list.emplace_back(Json{{"name", container.name}, {"image", container.image}}),
                       container);
  }
  object["status"] = {{"phase", "Pending"}};
  return object;
}

Json NodeObject(const ExtenderQuestion::Node& node) {
  Json spec = Json::object();
  if (node.rest->unschedulable) spec["unschedulable"] = true;
  for (const Taint& taint : node.rest->taints) {
    spec["taints"].push_back({{"key", taint.key}, {"value", taint.value}, {"effect", Name(taint.effect)}});
  }
  return {
      {"metadata", {{"name", node.name}, {"labels", node.labels}}},
      {"spec", spec},
      {"status", {{"capacity", Quantities(node.rest->capacity)}, {"allocatable", Quantities(node.rest->allocatable)}}}};
}

// Go matches keys whatever their case, and extenders rely on it. Null if it is absent.
const Json& Member(const Json& object, std::string_view key) {
  static const Json kAbsent;
  if (object.is_null()) return kAbsent;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (ascii::Lowercase(name) == ascii::Lowercase(key)) return value;
  }
  return kAbsent;
}

const Json::array_t& Items(const Json& list) {
  static const Json::array_t kNone;
  return list.is_null() ? kNone : list.get_ref<const Json::array_t&>();
}

std::string Text(const Json& value) { return value.is_null() ? "" : value.get<std::string>(); }

std::set<std::string> PassedNodes(const Json& result, const Extender& extender) {
  std::set<std::string> passed;
  if (const Json& names = Member(result, "NodeNames"); extender.wants_names_only && !names.is_null()) {
    for (const Json& name : Items(names)) passed.insert(Text(name));
  } else {
    for (const Json& node : Items(Member(Member(result, "Nodes"), "items"))) {
      passed.insert(Text(Member(Member(node, "metadata"), "name")));
    }
  }
  return passed;
}

void CheckWereOffered(std::set<std::string> names, const Extender& extender, const ExtenderQuestion& question) {
  for (const ExtenderQuestion::Node& node : question.nodes) names.erase(node.name);
  if (names.empty()) return;
  throw ExtenderError(
      fmt::format(R"(extender "{}" claims a filtered node "{}" which is not found in the input node list)",
                  extender.url_prefix, *names.begin()));
}

[[noreturn]] void RefuseAnswer(const Extender& extender, std::string_view wanted) {
  throw ExtenderError(fmt::format(R"(the answer of extender "{}" is not {})", extender.url_prefix, wanted));
}

// ExtenderArgs.
std::string WriteQuestion(const Extender& extender, const ExtenderQuestion& question) {
  Json nodes = Json::array();
  for (const ExtenderQuestion::Node& node : question.nodes) {
    nodes.push_back(extender.wants_names_only ? Json(node.name) : NodeObject(node));
  }
  Json arguments{{"Pod", PodObject(question)}, {"Nodes", nullptr}, {"NodeNames", nullptr}};
  if (extender.wants_names_only) {
    arguments["NodeNames"] = std::move(nodes);
  } else {
    arguments["Nodes"] = {{"metadata", Json::object()}, {"items", std::move(nodes)}};
  }
  return arguments.dump(-1, ' ', false, Json::error_handler_t::replace);
}

FilterAnswer ReadFilterAnswer(std::string_view body, const Extender& extender, const ExtenderQuestion& question) {
  try {
    const Json result = Json::parse(body);
    if (const std::string error = Text(Member(result, "Error")); !error.empty()) throw ExtenderError(error);
    FilterAnswer answer{.passed = PassedNodes(result, extender)};
    CheckWereOffered(answer.passed, extender, question);
    for (const std::string_view key : {"FailedNodes", "FailedAndUnresolvableNodes"}) {  // The later one wins.
      const Json& failed = Member(result, key);
      if (failed.is_null()) continue;
      for (const auto& [node, reason] : failed.get_ref<const Json::object_t&>()) answer.reasons[node] = Text(reason);
    }
    return answer;
  } catch (const Json::exception&) {
    RefuseAnswer(extender, "an ExtenderFilterResult in JSON");
  }
}

ExtenderScores ReadScores(std::string_view body, const Extender& extender) {
  const auto is_in_range = [](double score) { return std::abs(score) <= kLargestExtenderScore; };
  try {
    const Json result = Json::parse(body);
    ExtenderScores scores;
    for (const Json& entry : Items(result)) {
      const Json& score = Member(entry, "Score");
      if (score.is_null()) continue;
      std::int64_t& sum = scores[Text(Member(entry, "Host"))];
      if (!score.is_number_integer() || !is_in_range(static_cast<double>(sum) + score.get<double>())) {
        RefuseAnswer(extender, "a list of whole scores from 0 to 10");
      }
      sum += score.get<std::int64_t>();
    }
    return scores;
  } catch (const Json::exception&) {
    RefuseAnswer(extender, "a HostPriorityList in JSON");
  }
}

constexpr const char* kFlag = "contact-extenders";
constexpr long kStatusOk = 200;

std::string Call(const Extender& extender, const std::string& verb, const ExtenderQuestion& question) {
  ThrowIfInterrupted();  // Calls are slow, so the run's own checks may be far apart.
  const std::string& prefix = extender.url_prefix;
  const std::string url = fmt::format("{}/{}", prefix.substr(0, prefix.find_last_not_of('/') + 1), verb);
  try {
    HttpResponse response = PostJson(url, WriteQuestion(extender, question), extender.timeout);
    if (response.status == kStatusOk) return std::move(response.body);
    throw ExtenderError(fmt::format("failed {} with extender at URL {}, code {}", verb, url, response.status));
  } catch (const HttpError& error) {
    throw ExtenderError(fmt::format(R"(Post "{}": {})", url, error.what()));
  }
}

class HttpExtenderClient : public ExtenderClient {
 public:
  FilterAnswer Filter(const Extender& extender, const ExtenderQuestion& question) override {
    return ReadFilterAnswer(Call(extender, extender.filter_verb, question), extender, question);
  }
  ExtenderScores Prioritize(const Extender& extender, const ExtenderQuestion& question) override {
    return ReadScores(Call(extender, extender.prioritize_verb, question), extender);
  }
};

}  // namespace

Flag ContactExtendersFlag() {
  return {.name = kFlag, .help = "Send pods and nodes to the extenders that the KubeSchedulerConfiguration names."};
}

LoadOptions LoadOptionsForExtenders(const Arguments& arguments) {
  return {.keep_manifests = arguments.Has(kFlag), .skips_extenders = !arguments.Has(kFlag)};
}

RunOptions WithExtenderClient(RunOptions options, const Arguments& arguments) {
  static HttpExtenderClient client;  // It has no state, so all runs may share it.
  if (arguments.Has(kFlag)) options.extender_client = &client;
  return options;
}

}  // namespace fakefleet
