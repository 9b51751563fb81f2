#include "cli/extenders/client.h"

#include <fmt/format.h>

#include <string>
#include <utility>

#include "cli/extenders/http.h"
#include "cli/extenders/messages.h"
#include "cli/interrupt.h"

namespace fakefleet {
namespace {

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
