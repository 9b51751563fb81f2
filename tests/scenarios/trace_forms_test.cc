#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sstream>

#include "models/core/random.h"
#include "models/scenario/trace.h"
#include "scenarios/load.h"

namespace fakefleet {
namespace {

using testing::HasSubstr;

// "NAME@SUBMIT+DURATION<ESTIMATE" and the requests of the first pod, for each job; then the warnings.
std::string Summarise(const LoadedScenario& loaded) {
  const Workload& workload = loaded.scenario.workloads.at(0);
  std::vector<std::string> words;
  for (const TraceRow& row : workload.trace->rows) {
    std::string word = workload.trace->names.empty() ? "" : workload.trace->names[words.size()];
    word += fmt::format("@{}+{}", Seconds(row.submit), Seconds(row.duration));
    if (row.estimate != kForever) word += fmt::format("<{}", Seconds(row.estimate));
    const JobTemplate& job = *workload.mix[row.variant].job;
    const PodTemplate& pod = *job.roles.front().pod;
    for (const auto& [resource, amount] : TotalRequests(pod)) {
      word += fmt::format("{}{}", resource[0], FormatQuantity(resource, amount));
    }
    if (pod.gpu_milli > 0) word += fmt::format("/{}", pod.gpu_milli);
    words.push_back(word + job.queue);
  }
  for (const std::string& warning : loaded.warnings) words.push_back("! " + warning);
  return fmt::to_string(fmt::join(words, " "));
}

// The table is standard input, or with `fields` a workload's trace. Gives the errors, if there are any.
std::string Read(const std::string& table, std::string_view fields = "") {
  const std::string path = fmt::format("{}fakefleet-{}-forms", testing::TempDir(), getpid());
  std::istringstream input(table);
  if (!fields.empty()) {
    std::ofstream(path) << table;
    input.str(fmt::format("{{apiVersion: fakefleet/v1, kind: Scenario, spec: {{workloads: [{{trace: '{}', {}}}]}}}}",
                          path, fields));
  }
  std::string result;
  try {
    result = Summarise(Load({.inputs = {"-"}, .standard_input = &input}));
  } catch (const BadInput& error) {
    result = fmt::format("error {}", error.what());
  }
  std::remove(path.c_str());
  return result;
}

struct Case {
  std::string table, result;
  std::string_view fields;
};

std::string Native(std::string_view rows) { return fmt::format("name,submit,duration,gpus\n{}\n", rows); }
std::string Semicolons(std::string_view rows) { return fmt::format("name;submit;duration;gpus\n{}\n", rows); }

TEST(TraceForms, LayoutsGiveTheCleanFilesJobs) {
  for (const std::string& table : std::vector<std::string>{
           "name,submit,duration,gpus\ra,0,90,8\rb,5,1234.5,0.5\r",
           "sep=;\r\nName;Submit;Duration;GPUs;\r\na;0;90;8,00;\r\nb;5;1.234,5;0,5;\r\n;;;;\r\n",
           "name,submit,duration,gpus,,\na,0,90,8\nb,5,\"1,234.5\",.5,,\n",
           "name\tsubmit\tduration\tgpus\na\t0\t9E+01\t8.0\nb\t5\t1\u00a0234,5\t0,5\n",
           "name;submit;duration;gpus\na;'0;=\"90\";\"=\"\"8\"\"\"\nb;5;1'234.5;0.5\n",
           // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one text, on two lines.
           "GPU jobs: \"March,,,\n,,,\n# name, submit: seconds\nname,submit,duration,gpus\na,0,90,8\n# b is "
           "small\nb,5,1234.5,0.5",
           "# name,submit,duration,gpus\na,0,90,8\nb,5,1234.5,0.5\n",
           "Jobs\nname,submit,duration,gpus\na,0,90,8\nJobs\n\ufeffName,Submit,Duration,GPUs\nb,5,1234.5,0.5\n",
           "```\n| name | submit | duration | gpus |\n|:--|--:|---|---|\n| a | 0 | 90 | 8 |\n| b | 5 | 1234.5 | 0.5 "
           "|\n```\n",
           " name | submit | duration | gpus\n------+--------+----------+-----\n a | 0 | 90 | 8\n b | 5 | 1234.5 | "
           "0.5\n(2 rows)\n",
           "+--+--+\n| name | submit | duration | gpus |\n+--+--+\n|a|0|90|8|\n|b|5|1234.5|0.5|\n+--+--+\n2 rows in "
           "set (0.01 sec)\n",
           "name submit duration gpus\n---- ------ -------- ----\na         0       90    8\nb         5   1234.5  "
           "0.5\n",
           "name,Submit [ms],\"Duration\n(min)\",GPUs (count)\na,0,1.5,8\nb,5000,1234.5 s,0.5\n",
           "name,submit_s,Duration in minutes,gpus\na,0,1.5,8\nb,5,20.575,0.5\n",
           "name,submit,duration,gpus,pods,cpu,memory,queue,priority,estimate\na,0,90,8,NA,-,NULL,None,NaN,UNLIMITED\n"
           "b,5,1234.5,0.5,#N/A,Unknown,n/a,-,\\N,Partition_Limit\n",
       }) {
    EXPECT_EQ(Read(table), "a@0+90n8 b@5+1234.5n1/500") << table;
  }
}

TEST(TraceForms, CellsHaveTheirRightValues) {
  const std::vector<Case> cases = {
      {Semicolons("a;0;1.234;1\nb;1;1;0,5"), "a@0+1234n1 b@1+1n1/500"},
      {Semicolons("a;0;1,234;1\nb;1;0,25;1"), "a@0+1.234n1 b@1+0.25n1"},
      {Semicolons("a;0;1.234;1\nb;1;2.5;1"), "a@0+1.234n1 b@1+2.5n1"},
      {Native("a,0,1.234,8.000"), "a@0+1.234n8"},
      {Native("a,0,\"1,234\",1\nb,1,\"1,000,000\",1"), "a@0+1234n1 b@1+1000000n1"},
      {Native("a,0,\"1,234\",1"), "a@0+1234n1", "decimal: point"},
      {Semicolons("a;0;1.234;1"), "a@0+1234n1", "decimal: comma"},
      {"submit,duration,gpus,GPUs\n0,1,8,8\n", "@0+1n8 ! <stdin>:1: GPUs: the column \"GPUs\" is not read"},
      {Semicolons("a;0;1,5 h;1"), "a@0+5400n1"},
      {Native("\"a,\n1\",0,1,1"), "a,\n1@0+1n1"},
      {Native("a,0,1,2\ntotal,1,1,4"),
       "a@0+1n2 total@1+1n4 ! <stdin>:3: the row \"total\" is not the sum of those above, so it is read like any "
       "other"},
      {Native("a,1,1,2\nb,2,1,4\nTotal,3,2,6"), "a@1+1n2 b@2+1n4 ! <stdin>:4: a row of totals is left out"},
      {Native("a,1,1,2\nGrand Total:,,1,"), "a@1+1n2 ! <stdin>:3: a row of totals is left out"},
      {"submit,duration,gpus,Memory [GB],CPU (millicores)\n0,1,1,1.5,500\n1,1,1,2 GiB,2k\n",
       "@0+1c500mm1500Mn1 @1+1c2000m2Gin1"},
      {"submit;duration;gpus;cpu;memory;priority\n0;1;1;0,5;1,5Gi;7,0\n", "@0+1c500mm1536Min1"},
      {"submit,duration (hh:mm),gpus,estimate (mm:ss)\n0,01:30,1,01:30\n", "@0+5400<90n1"},
      {"at,run_min,gpus\n2,3,1\n", "@7200+180n1", "columns: {submit: at, duration: run_min}, units: {submit: h}"},
      {"Export\nat,for,cards\n2,3,1\n", "@2+3n1", "columns: {submit: at, duration: for, gpus: cards}"},
      {Native("a,01/03/2024,1,1\nb,02/03/2024,1,1\nc,13/03/2024,1,1"), "a@0+1n1 b@86400+1n1 c@1036800+1n1"},
      {Native("a,3/1/24 1:05 PM,1,1\nb,3/13/24 13:05,1,1"), "a@0+1n1 b@1036800+1n1"},
      {"submit,start,end,gpus\n1.3.2024,1.3.2024,14.3.2024,1\n", "@0+1123200n1"},
      {Native("a,01/03/2024,1,1\nb,01/04/2024,1,1"), "a@0+1n1 b@86400+1n1", "dateOrder: mdy"},
      {"submit (dd/mm/yyyy),duration,gpus\n01/03/2024,1,1\n01/04/2024,1,1\n", "@0+1n1 @2678400+1n1"},
      {Native("a,1709251200000,1,1\nb,1709251201500,1,1"), "a@0+1n1 b@1.5+1n1"},
      {Native("a,45352.5,1,1\nb,45352.5000115741,1,1"), "a@0+1n1 b@1+1n1", "units: {submit: days}"},
      {"       JobID              Submit    Elapsed            AllocTRES \n"
       "------------ ------------------- ---------- -------------------- \n"
       "12345678     2025-03-01T00:00:00      02:03     cpu=2,gres/gpu=4 \n"
       "12345678.ba+ 2025-03-01T00:00:00      02:03 cpu=2,gres/gpu=4,me+ \n",
       "12345678@0+123c2n4"},
  };
  for (const Case& c : cases) EXPECT_EQ(Read(c.table, c.fields), c.result) << c.table;
}

TEST(TraceForms, WhatIsInDoubtIsNamed) {
  const std::vector<Case> cases = {
      {Native("a,0,\"1,234\",1"),
       "error <stdin>:2: duration: \"1,234\" could be 1.234 or 1234; write 1.2340 or 1234, or"},
      {Semicolons("a;0;1.234;1"), "error <stdin>:2: duration: \"1.234\" could be"},
      {Semicolons("a;0;1.234;0,5\nb;0;1;0.5"), "error <stdin>:2: duration: \"1.234\" could be"},
      {Native("a,0,1.234,1\nb,0,\"2,5\",1"), "error <stdin>:3: duration: \"2,5\" is written with a decimal comma"},
      {Native("a,01/03/2024,1,1"),
       "\"01/03/2024\" is the day; give the file as a workload's `trace` with dateOrder: dmy or dateOrder: mdy"},
      {Native("a,24/03/01,1,1"), "dateOrder: dmy or dateOrder: ymd"},
      {Native("a,01/03/2024,1,1\nb,13/03/2024,1,1\nc,03/13/2024,1,1"),
       ":4: submit: \"03/13/2024\" is in the order mdy, but other dates are in dmy"},
      {Native("a,13/03/2024,1,1"), "but the stated order is mdy", "dateOrder: mdy"},
      {Native("a,45352.5,1,1"), "error <stdin>:2: submit: \"45352.5\" and the other times could be seconds, or"},
      {Native("a,45352,1,1"), "a@45352+1n1 ! <stdin>:2: submit: \"45352\" and the other times could be"},
      {Native("a,1.70925E+12,1,1"), "has probably lost its last digits"},
      {Native("a,0,01:30,1"), "error <stdin>:2: duration: \"01:30\" could be hours and minutes, or"},
      {Native("a,0,NA,1"), "error <stdin>:2: duration: \"NA\" is not a length of time"},
      {Native("a,0,1"), "error <stdin>:2: the header has 4 cells, and this row has 3"},
      {Native("a,0,1,234,8"), "error <stdin>:2: the header has 4 cells, and this row has 5"},
      {Native(",s,min,\na,0,1,1"), "error <stdin>:2: this row holds units"},
      {Native("a,0,1,1\nname,duration,submit,gpus\nb,5,0,1"),
       "error <stdin>:3: this header differs from the one on line 1"},
      {Native("\"a,0,1,1\n\"b,0,1,1"), "error <stdin>:2: the quote that opens cell 1 ends inside a cell on line 3"},
      {"a,0,1,1\n" + Native("z,0,1,1"), "error <stdin>:1: this row is above the header"},
      {"submit,duration,gpus,GPUs\n0,1,1,2\n",
       "error <stdin>:2: gpus: two columns have this name, and hold \"1\" and \"2\""},
      {"submit,duration (months),gpus\n0,1,1\n", "error <stdin>:1: duration (months): \"months\" is not a unit"},
      {"submit,duration (hh:mm:ss),gpus\n0,0.5,1\n",
       "error <stdin>:2: duration (hh:mm:ss): \"0.5\" is not a length of time"},
      {"submit,duration,gpus,memory\n0,1,1,Mi\n", "error <stdin>:2: memory: \"Mi\" is not a quantity"},
      {"submit,duration,gpus,queue\n0,1,1,q\n0,1,234,8,\n", "more separators than the first"},
      {"JobID|Submit|Elapsed|NCPUS\n1|2025-03-01T00:00:00|0.0416|1\n", "Elapsed: \"0.0416\" is not a length of time"},
      {"JobID Submit     Elapsed  AllocTRES\n----- ---------- -------- ----------\n1     2025-03-01 00:00:01 "
       "billing=8+\n",
       "error <stdin>:3: AllocTRES: \"billing=8+\" was cut to fit its column; export with separators, as sacct -P "
       "does"},
      {"JobID JobName AllocCPUS\n----- ------- ---------\n1       train         8\n", "export it with sacct -P"},
      {std::string("PK\3\4\0\0", 6), "the file is binary", "name: t"},
      {Native("caf\xe9\x80,0,1,1"), "<stdin>:2: the line is not UTF-8; name the table's encoding, as in --encoding"},
  };
  for (const Case& c : cases) EXPECT_THAT(Read(c.table, c.fields), HasSubstr(c.result)) << c.table;
}

TEST(TraceForms, AManifestThatHoldsATableIsNoTable) {
  std::istringstream input(
      "# name,submit,duration,gpus\ndata:\n  t: |\n    name,submit,duration,gpus\napiVersion: v1\n"
      "kind: ConfigMap\nmetadata: {name: c}\n");
  EXPECT_TRUE(Load({.inputs = {"-"}, .standard_input = &input}).scenario.workloads.empty());
}

struct Job {
  int day, hour, minute, seconds;
  double gpus;
};

// Saves jobs of March 2024 in one of the many ways that programs do.
class RandomDialect {
 public:
  explicit RandomDialect(std::uint64_t seed) : random_(seed, "dialect") {}

  std::string Save(const std::vector<Job>& jobs) {
    const std::string header = Row({Pick({"name", "NAME", " Name "}), Pick({"submit", "Submit (UTC)"}),
                                    Pick({"duration", "Duration [s]"}), Pick({"gpus", "GPUs", "#GPUs"})});
    std::string text = Pick({"", "\ufeff"}) + Pick({"", "Jobs, by day" + end_ + end_, "# at 12:00" + end_}) + header;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      text += Row(
          {fmt::format("j{}", i), Date(jobs[i]), Length(jobs[i].seconds), Marked(fmt::format("{:.2f}", jobs[i].gpus))});
      text += Pick({"", "", "", end_, Row({"", "", "", ""}), header});
    }
    return text + Pick({"", fmt::format("({} rows)", jobs.size())});
  }

 private:
  std::string Pick(const std::vector<std::string>& choices) { return choices[random_.Below(choices.size())]; }

  [[nodiscard]] std::string Marked(std::string number) const {
    for (char& c : number) c = c == '.' ? marks_[0] : c == ',' ? marks_[1] : c;
    return number;
  }

  [[nodiscard]] std::string Date(const Job& job) const {
    return fmt::format(fmt::runtime(date_), job.day, job.hour, job.minute, ((job.hour + 11) % 12) + 1,
                       job.hour < 12 ? "AM" : "PM");
  }

  std::string Length(int seconds) {
    const std::string rest = fmt::format("{:02}:{:02}", seconds / 60 % 60, seconds % 60);
    return Pick(
        {Marked(fmt::format("{},{:03}", seconds / 1000, seconds % 1000)), Marked(fmt::format("{:E}", 1.0 * seconds)),
         fmt::format("{}:{}", seconds / 3600, rest), fmt::format("PT{}M{}S", seconds / 60, seconds % 60),
         fmt::format("{}{}{:02}:{}", seconds / 86400, Pick({"-", " days ", " day, "}), seconds / 3600 % 24, rest)});
  }

  std::string Row(std::vector<std::string> cells) {
    for (std::string& cell : cells) {
      if (cell.find(separator_[0]) != std::string::npos || random_.Below(4) == 0) cell = fmt::format("\"{}\"", cell);
    }
    return fmt::format("{}{}{}", fmt::join(cells, separator_), trailer_, end_);
  }

  RandomStream random_;
  std::string separator_ = Pick({",", ", ", ";", "\t", "|"});
  std::string trailer_ = Pick({"", separator_});
  std::string end_ = Pick({"\n", "\r\n", "\r"});
  std::string marks_ = Pick({".,", ",.", ", ", ".'"});  // For decimals, and for thousands.
  std::string date_ = Pick({"2024-03-{:02}T{:02}:{:02}:00Z", "2024/03/{:02} {}:{:02}", "{:02}.03.2024 {:02}:{:02}",
                            "3/{0}/2024 {3}:{2:02} {4}", "March {0}, 2024 {3}:{2:02}:00 {4}", "{}-Mar-2024 {}:{:02}"});
};

TEST(TraceForms, OneTableReadsTheSameInAnyDialect) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    RandomStream random(seed, "jobs");
    const auto below = [&random](std::uint64_t bound) { return static_cast<int>(random.Below(bound)); };
    std::vector<Job> jobs;
    std::vector<std::string> expected;
    for (int day = 1; day <= 21; day += 4) {
      const Job job =
          jobs.emplace_back(Job{day, below(24), below(60), 1000 + below(300'000), below(2) == 0 ? 0.25 : 8});
      const int minutes = ((((day - 1) * 24) + job.hour - jobs[0].hour) * 60) + job.minute - jobs[0].minute;
      expected.push_back(
          fmt::format("j{}@{}+{}{}", expected.size(), minutes * 60, job.seconds, job.gpus < 1 ? "n1/250" : "n8"));
    }
    const std::string table = RandomDialect(seed).Save(jobs);
    ASSERT_EQ(Read(table), fmt::to_string(fmt::join(expected, " "))) << table;
  }
}

}  // namespace
}  // namespace fakefleet
