// Preloaded into the program, this counts the steps by which it changes files, and strikes before step FAULT_STEP:
//   FAULT=kill   kills it
//   FAULT=full   fails that call and every later one that needs room
//   FAULT=pause  holds it until its standard input is closed
// It then prints "fault at CALL". Of consecutive writes to one file only the 1st, 2nd, 4th, 8th, ... are steps.

#include <dlfcn.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>

namespace {

constexpr int kNoWrite = -1;

struct Count {
  std::mutex mutex;
  long steps = 0;
  int last_file = kNoWrite;
  unsigned writes_in_a_row = 0;
  bool is_full = false;
};

std::string_view Setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Returns whether the disk is full.
bool Step(const char* call, int written_file = kNoWrite) {
  static constinit Count count;
  const std::scoped_lock lock(count.mutex);
  count.writes_in_a_row = written_file != kNoWrite && written_file == count.last_file ? count.writes_in_a_row + 1 : 1;
  count.last_file = written_file;
  const char* step = std::getenv("FAULT_STEP");
  if (step != nullptr && std::has_single_bit(count.writes_in_a_row) &&
      ++count.steps == std::strtol(step, nullptr, 10)) {
    dprintf(STDERR_FILENO, "fault at %s\n", call);
    if (Setting("FAULT") == "kill") kill(getpid(), SIGKILL);
    // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): the other threads are meant to pause too.
    for (char byte = 0; Setting("FAULT") == "pause" && read(STDIN_FILENO, &byte, 1) > 0;) {
    }
    count.is_full = Setting("FAULT") == "full";
  }
  if (count.is_full) errno = ENOSPC;
  return count.is_full;
}

template <typename Result, typename... Parameters>
Result Real(const char* name, Parameters... parameters) {
  return reinterpret_cast<Result (*)(Parameters...)>(dlsym(RTLD_NEXT, name))(parameters...);
}

}  // namespace

// The labels give these the names of the C library's functions, without a clash with its declarations.
ssize_t Write(int file, const void* bytes, size_t size) __asm__("write");
ssize_t WriteAt(int file, const void* bytes, size_t size, off64_t at) __asm__("pwrite64");
size_t WriteBuffered(const void* items, size_t size, size_t count, FILE* stream) __asm__("fwrite");
int Sync(int file) __asm__("fsync");
int SyncData(int file) __asm__("fdatasync");
int Unlink(const char* path) __asm__("unlink");
int Rename(const char* from, const char* to) __asm__("rename");

ssize_t Write(int file, const void* bytes, size_t size) {
  // Not to a pipe, such as those through which a sanitizer probes memory.
  const bool is_to_disk = file > STDERR_FILENO && lseek(file, 0, SEEK_CUR) >= 0;
  return is_to_disk && Step("write", file) ? -1 : Real<ssize_t>("write", file, bytes, size);
}

ssize_t WriteAt(int file, const void* bytes, size_t size, off64_t at) {
  return Step("write", file) ? -1 : Real<ssize_t>("pwrite64", file, bytes, size, at);
}

size_t WriteBuffered(const void* items, size_t size, size_t count, FILE* stream) {
  const int file = fileno(stream);
  return file > STDERR_FILENO && Step("fwrite", file) ? 0 : Real<size_t>("fwrite", items, size, count, stream);
}

int Sync(int file) { return Step("sync") ? -1 : Real<int>("fsync", file); }
int SyncData(int file) { return Step("sync") ? -1 : Real<int>("fdatasync", file); }

int Unlink(const char* path) {
  Step("unlink");
  return Real<int>("unlink", path);
}

int Rename(const char* from, const char* to) { return Step("rename") ? -1 : Real<int>("rename", from, to); }
