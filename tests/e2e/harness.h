#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

namespace fakefleet {

using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;  // As a shell reports it: 128 plus the signal, if one killed the program.
  std::string out, err;
};

// The real program, running in a folder with a pipe for its standard input. It is killed if the test ends first.
class Process {
 public:
  // Standard output goes to the descriptor `out`, or else into the Outcome. A `launcher` such as mpirun starts the
  // program; the status is 127 if it is not on the PATH.
  Process(const std::string& folder, const Words& arguments, int out = -1, const Words& launcher = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Returns once all but a pipe's worth has been read, or the program has ended.
  void Feed(std::string_view input) const;
  void CloseInput();
  // Returns once standard error holds `text`, or the program has ended.
  void AwaitError(std::string_view text);
  void Signal(int signal) const;
  Outcome Wait();

 private:
  pid_t pid_ = -1;
  int input_ = -1, output_ = -1, errors_ = -1;
  std::string error_text_;
};

// Gives each test an empty folder, in which the program runs and to which paths are relative.
class ProgramTest : public testing::Test {
 protected:
  ProgramTest();
  ~ProgramTest() override;

  [[nodiscard]] Outcome Call(const Words& arguments, std::string_view input = {}) const;
  // The standard output of a call that must succeed.
  [[nodiscard]] std::string Output(const Words& arguments, std::string_view input = {}) const;

  void Write(const std::string& path, std::string_view text) const;
  [[nodiscard]] std::string Read(const std::string& path) const;
  [[nodiscard]] Words Files() const;
  // Each row with its columns joined by "|", as the sqlite3 shell prints it.
  [[nodiscard]] Words Rows(const std::string& query, const std::string& database = "fakefleet.db") const;

  [[nodiscard]] const std::string& folder() const { return folder_; }

 private:
  std::string folder_;
};

}  // namespace fakefleet
