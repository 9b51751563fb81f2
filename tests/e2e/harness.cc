#include "tests/e2e/harness.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

namespace fakefleet {
namespace {

int Checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

std::array<int, 2> Pipe() {
  std::array<int, 2> ends{};
  Checked(pipe2(ends.data(), O_CLOEXEC), "pipe2");
  return ends;
}

int NamelessFile() {
  std::string path = testing::TempDir() + "fakefleet-out-XXXXXX";
  const int file = Checked(mkostemp(path.data(), O_CLOEXEC), "mkostemp");
  unlink(path.c_str());
  return file;
}

// False at the end of the file.
bool ReadSome(int file, std::string& text) {
  std::array<char, 1 << 16> buffer{};
  const ssize_t count = read(file, buffer.data(), buffer.size());
  if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0;
}

int AddRow(void* rows, int columns, char** values, char** /*names*/) {
  std::string& row = static_cast<Words*>(rows)->emplace_back();
  for (int i = 0; i < columns; ++i) row.append(i == 0 ? "" : "|").append(values[i] == nullptr ? "" : values[i]);
  return 0;
}

}  // namespace

Process::Process(const std::string& folder, const Words& arguments, int out, const Words& launcher)
    : output_(NamelessFile()) {
  std::signal(SIGPIPE, SIG_IGN);  // The program may end without reading its input.
  Words words = launcher;
  words.emplace_back(launcher.empty() ? "fakefleet" : FAKEFLEET_PROGRAM);
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  const auto [child_input, input] = Pipe();
  const auto [errors, child_errors] = Pipe();
  input_ = input;
  errors_ = errors;
  pid_ = Checked(fork(), "fork");
  if (pid_ == 0) {
    dup2(child_input, STDIN_FILENO);
    dup2(out < 0 ? output_ : out, STDOUT_FILENO);
    dup2(child_errors, STDERR_FILENO);
    if (chdir(folder.c_str()) == 0) execvp(launcher.empty() ? FAKEFLEET_PROGRAM : argv.front(), argv.data());
    _exit(127);
  }
  close(child_input);
  close(child_errors);
}

Process::~Process() {
  if (pid_ > 0) {
    Signal(SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  CloseInput();
  close(output_);
  close(errors_);
}

void Process::Feed(std::string_view input) const {
  while (!input.empty()) {
    const ssize_t count = write(input_, input.data(), input.size());
    if (count < 0) return;
    input.remove_prefix(static_cast<std::size_t>(count));
  }
}

void Process::CloseInput() {
  if (input_ >= 0) close(std::exchange(input_, -1));
}

void Process::AwaitError(std::string_view text) {
  while (error_text_.find(text) == std::string::npos && ReadSome(errors_, error_text_)) {
  }
}

void Process::Signal(int signal) const {
  if (pid_ > 0) kill(pid_, signal);
}

Outcome Process::Wait() {
  while (ReadSome(errors_, error_text_)) {
  }
  int status = 0;
  Checked(waitpid(std::exchange(pid_, -1), &status, 0), "waitpid");
  Outcome outcome{.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), .err = error_text_};
  lseek(output_, 0, SEEK_SET);
  while (ReadSome(output_, outcome.out)) {
  }
  return outcome;
}

ProgramTest::ProgramTest() : folder_(testing::TempDir() + "fakefleet-XXXXXX") {
  Checked(mkdtemp(folder_.data()) == nullptr ? -1 : 0, "mkdtemp");
}

ProgramTest::~ProgramTest() { std::filesystem::remove_all(folder_); }

Outcome ProgramTest::Call(const Words& arguments, std::string_view input) const {
  Process process(folder_, arguments);
  process.Feed(input);
  process.CloseInput();
  return process.Wait();
}

std::string ProgramTest::Output(const Words& arguments, std::string_view input) const {
  const Outcome outcome = Call(arguments, input);
  EXPECT_EQ(outcome.status, 0) << outcome.err << outcome.out;
  return outcome.out;
}

void ProgramTest::Write(const std::string& path, std::string_view text) const {
  std::ofstream(folder_ + "/" + path) << text;
}

std::string ProgramTest::Read(const std::string& path) const {
  return (std::ostringstream() << std::ifstream(folder_ + "/" + path).rdbuf()).str();
}

Words ProgramTest::Files() const {
  Words names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

Words ProgramTest::Rows(const std::string& query, const std::string& database) const {
  sqlite3* connection = nullptr;
  Words rows;
  int result = sqlite3_open_v2((folder_ + "/" + database).c_str(), &connection, SQLITE_OPEN_READWRITE, nullptr);
  if (result == SQLITE_OK) result = sqlite3_exec(connection, query.c_str(), AddRow, &rows, nullptr);
  EXPECT_EQ(result, SQLITE_OK) << query << ": " << sqlite3_errmsg(connection);
  sqlite3_close(connection);
  return rows;
}

}  // namespace fakefleet
