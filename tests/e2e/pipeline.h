#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/e2e/harness.h"

namespace fakefleet {

// For input that is best made by the tools that people make it with.
class PipelineTest : public ProgramTest {
 protected:
  struct Refusal {
    std::string script, place, words;
  };

  // In the script, `ff` is the program, in 2 GiB, and `run` is `ff run --no-db`.
  [[nodiscard]] Outcome Shell(const std::string& script) const {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    const std::string limit;  // The sanitizers reserve terabytes.
#else
    const std::string limit = "ulimit -v 2097152;";
#endif
    const std::string functions = R"(ff() { "$0" "$@"; }; run() { ff run --no-db "$@"; }; )";
    Process process(folder(), {}, -1, {"sh", "-c", limit + functions + script});
    process.CloseInput();
    return process.Wait();
  }

  void ExpectRefusals(const std::vector<Refusal>& refusals) const {
    for (const auto& [script, place, words] : refusals) {
      SCOPED_TRACE(script);
      const Outcome outcome = Shell(script);
      EXPECT_EQ(outcome.status, 2);
      EXPECT_THAT(outcome.err, testing::AllOf(testing::HasSubstr(place), testing::HasSubstr(words)));
    }
  }
};

}  // namespace fakefleet
