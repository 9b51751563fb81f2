#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <httplib.h>

#include <cstdlib>
#include <future>
#include <mutex>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "cli/extenders/http.h"
#include "cli/program.h"

namespace fakefleet {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kContact = "--contact-extenders";

std::string Pod(std::string_view name, std::string_view limits = "cpu: 1") {
  return fmt::format(
      "---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {}, annotations: {{team: red}}}}\n"
      "spec: {{containers: [{{name: main, image: app, resources: {{limits: {{{}}}}}}}]}}\n",
      name, limits);
}

// Runs the program on the nodes a and b, which are alike, and c, which is too small, beside a server on loopback.
class Extenders : public ::testing::Test {
 protected:
  void SetUp() override {
    server_.Post(".*", [this](const httplib::Request& request, httplib::Response& response) {
      const Json question = Json::parse(request.body);
      {
        const std::scoped_lock lock(mutex_);
        paths_.push_back(request.path);
        question_ = question;
      }
      answer_(question, response);
    });
    port_ = server_.bind_to_any_port("127.0.0.1");
    ASSERT_GT(port_, 0);
    thread_ = std::thread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
  }

  void TearDown() override {
    ended_.set_value();
    server_.stop();
    if (thread_.joinable()) thread_.join();
  }

  void Answer(const std::string& body, int status = 200) {
    answer_ = [this, body, status](const Json& /*question*/, httplib::Response& response) {
      response.status = status;
      response.set_header("Location", Url() + "/elsewhere");
      response.set_content(body, "application/json");
    };
  }

  [[nodiscard]] std::string Url() const { return fmt::format("http://127.0.0.1:{}/x", port_); }

  std::string Output(std::vector<std::string> words, std::string_view extender, const std::string& pods) {
    std::string yaml = fmt::format(
        "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"
        "extenders: [{{urlPrefix: '{}/', {}}}]\n",
        Url(), extender);
    for (const auto& [name, cpu] : {std::pair("a", "8"), std::pair("b", "8"), std::pair("c", "100m")}) {
      yaml += fmt::format(
          "---\napiVersion: v1\nkind: Node\nmetadata: {{name: {0}, labels: {{own: {0}}}}}\n"
          "status: {{allocatable: {{cpu: {1}, memory: 8Gi, pods: 10}}}}\n",
          name, cpu);
    }
    std::istringstream in(yaml + pods);
    std::ostringstream out;
    std::ostringstream err;
    words.insert(words.begin(), "fakefleet");
    words.insert(words.end(), {"-", "--json"});
    return RunProgram(words, {.in = &in, .out = &out, .err = &err}) == ExitStatus::kDone ? out.str() : err.str();
  }

  Json Run(std::string_view extender, const std::string& pods = Pod("p")) {
    return Json::parse(Output({"run", "--no-db", "--verify", kContact}, extender, pods));
  }
  Json Explain(std::string_view extender) {
    return Json::parse(Output({"explain", "--pod", "p", kContact}, extender, Pod("p")));
  }

  std::function<void(const Json&, httplib::Response&)> answer_ = [](const Json&, httplib::Response&) {};
  std::vector<std::string> paths_;
  Json question_;
  std::promise<void> ended_;

 private:
  httplib::Server server_;
  std::thread thread_;
  std::mutex mutex_;
  int port_ = 0;
};

std::vector<std::string> Warnings(const Json& run) { return run["warnings"].get<std::vector<std::string>>(); }

std::vector<std::string> Pending(const Json& run) {
  std::vector<std::string> messages;
  for (const Json& reason : run["pending"]) messages.push_back(reason["message"].get<std::string>());
  return messages;
}

TEST_F(Extenders, AreNotContactedWithoutTheFlag) {
  for (std::vector<std::string> words : {std::vector<std::string>{"run", "--no-db"}, {"explain", "--pod", "p"}}) {
    const std::string extender = "filterVerb: f, prioritizeVerb: p, weight: 1";
    EXPECT_THAT(Output(words, extender, Pod("p")), AllOf(HasSubstr(kContact), HasSubstr("--allow-guesses")));
    words.emplace_back("--allow-guesses");
    EXPECT_THAT(Warnings(Json::parse(Output(words, extender, Pod("p")))), testing::Contains(HasSubstr("guessed: ")));
  }
  EXPECT_THAT(paths_, IsEmpty());
}

TEST_F(Extenders, AreNotContactedUnderAnotherPlacement) {
  const Json run = Json::parse(Output({"run", "--no-db", "--policy", "binpack", kContact}, "filterVerb: f", Pod("p")));
  EXPECT_THAT(Warnings(run), ElementsAre(HasSubstr("only the placement kube-default")));
  EXPECT_THAT(paths_, IsEmpty());
}

TEST_F(Extenders, SeeThePodAndTheFeasibleNodes) {
  Answer(R"({"nodes": {"items": [{"metadata": {"name": "b"}}]}})");
  EXPECT_EQ(Explain("filterVerb: f")["node"], "b");
  EXPECT_EQ(paths_.at(0), "/x/f");
  EXPECT_EQ(question_["Pod"]["metadata"]["name"], "p");
  EXPECT_EQ(question_["Pod"]["metadata"]["annotations"]["team"], "red");
  EXPECT_EQ(question_["Pod"]["spec"]["containers"][0]["resources"].dump(),
            R"({"limits":{"cpu":"1"},"requests":{"cpu":"1"}})");
  EXPECT_EQ(question_["Nodes"]["items"].size(), 2U);
  EXPECT_EQ(question_["Nodes"]["items"][1]["metadata"]["labels"]["own"], "b");
  EXPECT_EQ(question_["Nodes"]["items"][1]["status"]["allocatable"]["memory"], "8Gi");
  EXPECT_TRUE(question_["NodeNames"].is_null());
}

TEST_F(Extenders, SeeNoSecretOfADumpedPod) {
  Answer(R"({"nodes": {"items": [{"metadata": {"name": "b"}}]}})");
  Run("filterVerb: f",
      "---\n{apiVersion: v1, kind: Pod, metadata: {name: p, uid: u, annotations: {a: s3cret, gas-deny: card0}}, "
      "spec: {containers: [{name: c, image: i, args: [s3cret], env: [{name: A, value: s3cret}]}]}}\n");
  EXPECT_THAT(question_.dump(), AllOf(HasSubstr("card0"), ::testing::Not(HasSubstr("s3cret"))));
}

TEST_F(Extenders, ReasonsJoinThePendingMessage) {
  Answer(R"({"NodeNames": [], "FailedNodes": {"a": "too hot", "b": "too hot"},
             "FailedAndUnresolvableNodes": {"b": "no licence"}})");
  const std::string message = "0/3 nodes are available: 1 Insufficient cpu, 1 no licence, 1 too hot.";
  EXPECT_THAT(Pending(Run("filterVerb: f, nodeCacheCapable: true")), ElementsAre(message));
  EXPECT_EQ(question_["NodeNames"].dump(), R"(["a","b"])");
  EXPECT_EQ(Explain("filterVerb: f, nodeCacheCapable: true")["message"], message);
}

TEST_F(Extenders, RefusingOnePodDoesNotStopItsLikes) {
  answer_ = [](const Json& question, httplib::Response& response) {
    const bool refuses = question["Pod"]["metadata"]["name"] == "p";
    response.set_content(refuses ? "{}" : R"({"NodeNames": ["a"]})", "application/json");
  };
  const Json run = Run("filterVerb: f, nodeCacheCapable: true", Pod("p") + Pod("q"));
  ASSERT_EQ(run["pending"].size(), 1U);
  EXPECT_EQ(run["pending"][0]["pods"], 1);
  EXPECT_EQ(run["pending"][0]["example"], "default/p");
}

TEST_F(Extenders, ScoresCountTenTimesTheirWeight) {
  for (const std::string node : {"a", "b"}) {
    Answer(fmt::format(R"([{{"Host": "{}", "Score": 7}}])", node));
    const Json explanation = Explain("prioritizeVerb: p, weight: 3");
    EXPECT_EQ(explanation["node"], node);
    EXPECT_EQ(std::abs(explanation["totals"]["a"].get<int>() - explanation["totals"]["b"].get<int>()), 210);
  }
}

TEST_F(Extenders, AFailedFilterLeavesThePodPendingUnlessIgnorable) {
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {"{}", 500, "code 500"},
      {"{}", 307, "code 307"},
      {"<html>", 200, "not an ExtenderFilterResult"},
      {R"({"NodeNames": 3})", 200, "not an ExtenderFilterResult"},
      {R"({"Error": "out of order"})", 200, "out of order"},
      {R"({"NodeNames": ["c"]})", 200, "not found in the input node list"},
  };
  for (const auto& [body, status, error] : cases) {
    Answer(body, status);
    EXPECT_THAT(Pending(Run("filterVerb: f, nodeCacheCapable: true")), ElementsAre(HasSubstr(error)));
    const Json run = Run("filterVerb: f, nodeCacheCapable: true, ignorable: true");
    EXPECT_THAT(Pending(run), IsEmpty());
    EXPECT_THAT(Warnings(run), ElementsAre(AllOf(HasSubstr("skipped"), HasSubstr(error))));
  }
  EXPECT_THAT(paths_, ::testing::Each("/x/f")) << "no redirect is followed";
}

TEST_F(Extenders, FailedScoresNeverStopThePod) {
  for (const char* body : {"{}", R"([{"Host": "a", "Score": 1.5}])", R"([{"Host": "a", "Score": 99999999999}])"}) {
    Answer(body);
    const Json run = Run("prioritizeVerb: p, weight: 1");
    EXPECT_THAT(Pending(run), IsEmpty());
    EXPECT_THAT(Warnings(run), ElementsAre(HasSubstr("gave no scores")));
  }
}

TEST_F(Extenders, ASilentOneTimesOut) {
  answer_ = [ended = ended_.get_future().share()](const Json&, httplib::Response&) { ended.wait(); };
  EXPECT_THAT(Pending(Run("filterVerb: f, httpTimeout: 50ms")), ElementsAre(HasSubstr("no answer within httpTimeout")));
}

TEST_F(Extenders, AreReachedDirectlyWhateverProxyIsSet) {
  Answer(R"({"NodeNames": ["a"]})");
  unsetenv("no_proxy");
  unsetenv("NO_PROXY");
  setenv("http_proxy", Url().c_str(), /*replace=*/1);  // A proxy would be asked for the whole URL, not the path.
  EXPECT_THAT(Pending(Run("filterVerb: f, nodeCacheCapable: true")), IsEmpty());
  unsetenv("http_proxy");
  EXPECT_THAT(paths_, AllOf(::testing::Not(IsEmpty()), ::testing::Each("/x/f")));
}

TEST_F(Extenders, OnlyAPlainHttpUrlIsPostedTo) {
  const std::string place = Url().substr(std::string_view("http://").size());
  for (const std::string& url :
       {"https://" + place, "ftp://" + place, "http://user:password@" + place, Url() + " y", Url() + '\0'}) {
    EXPECT_THROW(PostJson(url, "{}", std::chrono::seconds{5}), HttpError) << url;
  }
  EXPECT_THAT(paths_, IsEmpty());
}

TEST_F(Extenders, AnEndlessAnswerIsCutOff) {
  answer_ = [](const Json&, httplib::Response& response) {
    response.set_chunked_content_provider("application/json",
                                          [block = std::string(1 << 20, ' ')](std::size_t, httplib::DataSink& sink) {
                                            return sink.write(block.data(), block.size());
                                          });
  };
  EXPECT_THAT([this] { PostJson(Url(), "{}", std::chrono::minutes{5}); },
              ::testing::ThrowsMessage<HttpError>(HasSubstr("too large")));
}

TEST_F(Extenders, AreAskedOnlyAboutTheirResources) {
  Answer(R"({"NodeNames": ["a"]})");
  const Json run =
      Run("filterVerb: f, nodeCacheCapable: true, managedResources: [{name: example.com/x, ignoredByScheduler: true}]",
          Pod("p") + Pod("q", "example.com/x: 1"));
  EXPECT_THAT(Pending(run), IsEmpty());
  EXPECT_EQ(paths_.size(), 1U);
  EXPECT_EQ(question_["Pod"]["metadata"]["name"], "q");
}

TEST_F(Extenders, MistakesAndUnsupportedSettingsAreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"prioritizeVerb: p", "extenders[0].weight"},
      {"prioritizeVerb: p, weight: 0", "extenders[0].weight"},
      {"managedResources: [{name: cpu}]", "not an extended resource"},
      {"managedResources: [{name: a.com/x}, {name: a.com/x}]", "already managed"},
      {"bindVerb: b", "bindVerb is not called"},
      {"preemptVerb: p", "preemptVerb is not called"},
      {"tlsConfig: {insecure: true}", "TLS settings have no effect"},
  };
  for (const auto& [extender, text] : cases)
    EXPECT_THAT(Output({"run", "--no-db"}, extender, Pod("p")), HasSubstr(text));
}

}  // namespace
}  // namespace fakefleet
