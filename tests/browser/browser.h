#pragma once

#include <sys/types.h>

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace fakefleet {

// The path of Chromium or Chrome, if one is on PATH.
std::optional<std::string> FindChromium();

// One tab of a headless Chromium, driven through its DevTools pipe. Throws if the browser fails or falls silent.
class Browser {
 public:
  struct View {
    int width = 1100;
    bool dark = false;
    bool print = false;
  };

  // The browser keeps its files in `profile`, a new folder.
  Browser(const std::string& program, const std::string& profile);
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  // Returns once the file has loaded.
  void Open(const std::string& path);
  void Show(const View& view);
  nlohmann::json Evaluate(const std::string& expression);

  // Since the last Open: what reached the console, and what the page asked for besides itself.
  [[nodiscard]] const std::vector<std::string>& messages() const { return messages_; }
  [[nodiscard]] const std::vector<std::string>& requests() const { return requests_; }

 private:
  void AttachToNewTab();
  nlohmann::json Call(const std::string& method, const nlohmann::json& parameters);
  nlohmann::json Receive();
  void Note(const nlohmann::json& event);

  pid_t pid_ = -1;
  int socket_ = -1;
  int last_id_ = 0;
  bool loaded_ = false;
  std::string unread_, session_, url_;
  std::vector<std::string> messages_, requests_;
};

}  // namespace fakefleet
