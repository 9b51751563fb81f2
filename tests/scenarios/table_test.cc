#include "scenarios/tables/table.h"

#include <gmock/gmock.h>

#include <sstream>

#include "scenarios/tables/step_times.h"

namespace fakefleet {
namespace {

using Rows = std::vector<std::vector<std::string>>;

Rows RowsOf(const std::string& text) {
  std::istringstream stream(text);
  Digest digest;
  ByteSource source(stream, digest);
  Diagnostics diagnostics;
  TableReader table(source, "t.csv", diagnostics);
  Rows rows{table.header()};
  while (table.Next()) rows.emplace_back(table.cells().begin(), table.cells().end());
  EXPECT_EQ(diagnostics.error_count(), 0);
  return rows;
}

TEST(TableReader, ReadsEveryDialect) {
  for (const char* text : {"a,b\n1,2", "\357\273\277a,b\r\n\r\n1,2\r\n", "a\tb\n1\t2\n", "\na | b\n1 | 2|\n",
                           "a;b\n;\n1;2\n", "\"a\", \"b\"\n\"1\",2\n"}) {
    EXPECT_EQ(RowsOf(text), (Rows{{"a", "b"}, {"1", "2"}})) << text;
  }
  EXPECT_EQ(RowsOf("\"a,,\";b\n\"x\"\"\r\ny;\";5\"\n"), (Rows{{"a,,", "b"}, {"x\"\ny;", "5\""}}));
}

TEST(TableReader, ReadsRowsThatStraddleChunks) {
  std::string text = "a,b\n";
  Rows rows{{"a", "b"}};
  for (std::size_t i = 0; i < 2000; ++i) {
    const auto& row = rows.emplace_back(std::vector{std::to_string(i), std::string(i == 7 ? 300'000 : i, 'x')});
    text += row[0] + (i % 2 == 0 ? "," + row[1] : ",\"" + row[1] + '"') + "\r\n";
  }
  EXPECT_TRUE(RowsOf(text) == rows);
}

TEST(TableReader, LooksAheadWithoutLosingItsPlace) {
  std::string text = "a;b\r1,234;first\r";
  for (int row = 0; row < 50'000; ++row) text += "7;\"x\ry\"\r\n";
  std::istringstream stream(text + "0,5;last");
  Digest digest;
  ByteSource source(stream, digest);
  Diagnostics diagnostics;
  TableReader table(source, "t.csv", diagnostics);
  ASSERT_TRUE(table.Next());
  EXPECT_EQ(table.Number(TableColumn{0}, 0, 1e6), 1.234);
  EXPECT_EQ(table[TableColumn{1}], "first");
  while (table.Next() && table[TableColumn{1}] == "x\ny") {
  }
  EXPECT_EQ(table.line(), 100'003);
  EXPECT_EQ(table[TableColumn{1}], "last");
}

TEST(StepTable, NamesTheLineAndColumnOfAMistake) {
  const std::string header = "Nodes,GPUs,Batch per GPU,step-time-s\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "the table is empty"},
      {"nodes,gpus\n", "-:1: there is no column batch_per_gpu"},
      {header + "\n1,1.5,8,1\n", "-:3: GPUs: \"1.5\" is not a whole number"},
      {header + "2,1,8,1\n", "-:2: GPUs: \"1\" is out of range"},
      {header + "1,1,8,nan\n", "-:2: step-time-s: \"nan\" is not a number"},
      {header + "1,1,8\n", "-:2: the header has 4 cells, and this row has 3"},
      {header + "1,\"1,8,1\n1,1,8,1\n", "-:2: the quote that opens cell 2 is never closed"},
      {"nodes,gpus,batch_per_gpu,step_time\n", "-:1: step_time: the name states no unit of time"},
      {"nodes,gpus (%),batch_per_gpu,step_time_s\n", "-:1: gpus (%): \"%\" is not a unit of this column"},
      {header + "1,1,\"1,024\",1\n", "-:2: Batch per GPU: \"1,024\" could be 1.024 or 1024"},
      {header + "1,1e30,8,1\n", "-:2: GPUs: \"1e30\" is out of range"},
      {header + std::string(20'000, ','), "-:2: the row has over 16384 cells"},
      {header + "1,2.0,8,1\n", "no row has one GPU"},
      {header + "1,1,8,1\n", "no row has several GPUs"}};
  for (const auto& [text, error] : cases) {
    std::istringstream stream(text);
    const auto read = [&stream] { ReadStepTable("-", stream, StepTableUse::kFit); };
    EXPECT_THAT(read, testing::ThrowsMessage<BadInput>(testing::HasSubstr(error)));
  }
}

}  // namespace
}  // namespace fakefleet
