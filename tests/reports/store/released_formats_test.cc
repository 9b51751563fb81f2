#include <gmock/gmock.h>

#include "reports/store/merge.h"
#include "tests/reports/store/transcript.h"

namespace fakefleet {
namespace {

using testing::_;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::StartsWith;

// The program made format-1.db from format-1.yaml, with `run --until 1h` and then
// `scale --until 1h --seeds 1 --vary pools.gpu.count=1,3`. If these tests fail, users' files no longer open.
class Format1 : public DatabasesTest {
 protected:
  void SetUp() override {
    DatabasesTest::SetUp();
    std::filesystem::copy_file(FAKEFLEET_SOURCE_DIR "/tests/fixtures/format-1.db", Path("old.db"));
  }

  void ExpectViews(const std::string& name) const {
    const std::vector<std::pair<const char*, std::vector<std::string>>> cases = {
        {"SELECT run_id, scenario FROM runs", {"1|format-1", "2|format-1", "3|format-1"}},
        {"SELECT run_id, kind, point FROM sweeps",
         {R"(2|scale|{"pools.gpu.count":"1"})", R"(3|scale|{"pools.gpu.count":"3"})"}},
        {"SELECT value FROM metrics WHERE name = 'pods_pending'", {"1.0", "2.0", "0.0"}},
        {"SELECT name, gpus FROM nodes WHERE run_id = 1", {"gpu-0|4.0", "gpu-1|4.0"}},
        {"SELECT name, submitted_s FROM pods WHERE run_id = 1 AND phase = 'Pending'", {"train-2|120.0"}},
        {"SELECT name, gpus, state FROM jobs WHERE run_id = 1 AND kind = 'Job'", {"pair-0|2.0|Succeeded"}},
        {"SELECT count(*) FROM allocations WHERE run_id = 1", {"8"}},
        {"SELECT DISTINCT value FROM samples WHERE run_id = 1 AND name = 'gpus'", {"8.0"}},
        {"SELECT count(*) FROM warnings WHERE run_id = 1 AND message LIKE '%Gadget%'", {"1"}},
        {"SELECT count(*) FROM events", {"0"}}};
    for (const auto& [query, rows] : cases) EXPECT_EQ(Rows(name, query), rows) << query;
  }
};

TEST_F(Format1, HasItsViews) { ExpectViews("old.db"); }

TEST_F(Format1, IsReadAndReplayed) {
  const std::vector<StoredRun> runs = StoreReader(Path("old.db")).Runs();
  ASSERT_EQ(runs.size(), 3);
  EXPECT_THAT(runs[0].result.pending, ElementsAre(FieldsAre(HasSubstr("Insufficient"), 1, "default/train-2", _)));
  EXPECT_THAT(runs[2].info.sweep, testing::Optional(testing::Field(&SweepPlace::index, 1)));
  const std::vector<std::string> records = Replayed("old.db", 1);
  EXPECT_THAT(records, Contains(StartsWith("pod|")).Times(5));
  EXPECT_THAT(records, Contains(StartsWith("job|0|0|Succeeded|")));
  EXPECT_THAT(records, Contains(testing::EndsWith("|120000000|never|never")));
}

TEST_F(Format1, MergesIntoANewFile) {
  EXPECT_EQ(MergeStores(std::vector{Path("old.db")}, Path("new.db")).added, 3);
  ExpectViews("new.db");
}

TEST_F(Format1, GainsRuns) { EXPECT_EQ(RunWriter(Store(Path("old.db"))).Commit({}, {}), 4); }

}  // namespace
}  // namespace fakefleet
