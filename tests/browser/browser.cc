#include "tests/browser/browser.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

namespace fakefleet {
namespace {

using nlohmann::json;

// Chromium reads commands from descriptor 3, and answers on 4.
pid_t Start(const std::string& program, const std::string& profile, int socket) {
  std::vector<std::string> words{program,
                                 "--headless",
                                 "--disable-gpu",
                                 "--disable-quic",
                                 "--no-first-run",
                                 "--disable-background-networking",
                                 "--disable-component-update",
                                 "--disable-sync",
                                 "--log-level=3",
                                 "--host-resolver-rules=MAP * ~NOTFOUND",
                                 "--remote-debugging-pipe",
                                 "--user-data-dir=" + profile,
                                 "about:blank"};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");  // It will not start as root otherwise.
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  const pid_t pid = fork();
  if (pid < 0) throw std::runtime_error("cannot start the browser");
  if (pid > 0) return pid;
  setpgid(0, 0);
  const int spare = fcntl(socket, F_DUPFD_CLOEXEC, 5);
  dup2(spare, 3);
  dup2(spare, 4);
  execv(program.c_str(), argv.data());
  _exit(127);
}

}  // namespace

std::optional<std::string> FindChromium() {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    for (const char* name : {"/chromium", "/chromium-browser", "/google-chrome"}) {
      if (access((folder + name).c_str(), X_OK) == 0) return folder + name;
    }
  }
  return std::nullopt;
}

Browser::Browser(const std::string& program, const std::string& profile) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw std::runtime_error("no socket pair");
  socket_ = ends[0];
  const timeval patience{.tv_sec = 120};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  pid_ = Start(program, profile, ends[1]);
  close(ends[1]);
}

Browser::~Browser() {
  close(socket_);
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Browser::Open(const std::string& path) {
  if (session_.empty()) AttachToNewTab();
  url_ = "file://" + path;
  messages_.clear();
  requests_.clear();
  loaded_ = false;
  const json result = Call("Page.navigate", {{"url", url_}});
  if (result.contains("errorText")) throw std::runtime_error("cannot open " + url_ + ": " + result.dump());
  while (!loaded_) Note(Receive());
}

void Browser::Show(const View& view) {
  Call("Emulation.setDeviceMetricsOverride",
       {{"width", view.width}, {"height", 900}, {"deviceScaleFactor", 1}, {"mobile", false}});
  const json scheme{{"name", "prefers-color-scheme"}, {"value", view.dark ? "dark" : "light"}};
  Call("Emulation.setEmulatedMedia", {{"media", view.print ? "print" : "screen"}, {"features", json::array({scheme})}});
}

json Browser::Evaluate(const std::string& expression) {
  const json answer =
      Call("Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}, {"awaitPromise", true}});
  if (answer.contains("exceptionDetails")) throw std::runtime_error(answer.dump());
  return answer.at("result").value("value", json());
}

void Browser::AttachToNewTab() {
  const json target = Call("Target.createTarget", {{"url", "about:blank"}}).at("targetId");
  session_ = Call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}}).at("sessionId");
  for (const char* method : {"Page.enable", "Network.enable", "Log.enable", "Runtime.enable"}) {
    Call(method, json::object());
  }
}

json Browser::Call(const std::string& method, const json& parameters) {
  json command{{"id", ++last_id_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) command["sessionId"] = session_;
  const std::string text = command.dump() + '\0';
  if (send(socket_, text.data(), text.size(), MSG_NOSIGNAL) != std::ssize(text)) {
    throw std::runtime_error("the browser has gone");
  }
  while (true) {
    const json message = Receive();
    if (message.contains("error")) throw std::runtime_error(method + ": " + message.dump());
    if (message.contains("result")) return message.at("result");
    Note(message);
  }
}

json Browser::Receive() {
  while (unread_.find('\0') == std::string::npos) {
    std::array<char, 65536> buffer{};
    const ssize_t size = read(socket_, buffer.data(), buffer.size());
    if (size <= 0) throw std::runtime_error("the browser does not answer");
    unread_.append(buffer.data(), size);
  }
  const std::size_t end = unread_.find('\0');
  json message = json::parse(unread_.substr(0, end));
  unread_.erase(0, end + 1);
  return message;
}

void Browser::Note(const json& event) {
  const std::string method = event.at("method");
  if (method == "Page.loadEventFired") {
    loaded_ = true;
  } else if (method == "Network.requestWillBeSent") {
    const std::string url = event.at("params").at("request").at("url");
    if (url != url_ && !url.starts_with("data:")) requests_.push_back(url);
  } else if (method == "Log.entryAdded" || method == "Runtime.consoleAPICalled" ||
             method == "Runtime.exceptionThrown") {
    messages_.push_back(event.at("params").dump());
  }
}

}  // namespace fakefleet
