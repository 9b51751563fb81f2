#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "reports/store/reader.h"
#include "reports/store/sqlite.h"

namespace fakefleet {

// Every field of every record, a line for each record.
class Transcript final : public Recorder {
 public:
  void Record(const NodeSeriesRecord& r) override {
    Add("nodes", Index(r.first), r.count, r.name, r.numbered, r.gpus_each.value);
  }
  void Record(const JobSeriesRecord& r) override {
    Add("jobs", Index(r.id), r.namespace_name, r.name, r.numbered, r.kind, r.workload, r.queue, r.gpus.value);
  }
  void Record(const JobNameRecord& r) override { Add("name", Index(r.series), r.copy, r.name); }
  void Record(const PodSeriesRecord& r) override {
    Add("pods", Index(r.id), Index(r.job_series), r.suffix, r.indexed, r.own_name);
  }
  void Record(const DeviceSetRecord& r) override {
    Add("devices", Index(r.id));
    for (const DeviceRecord& device : r.devices) Add("device", device.resource, device.device, device.card);
  }
  void Record(const MessageRecord& r) override { Add("message", Index(r.id), r.reason, r.message); }
  void Record(const PodRecord& r) override {
    Add("pod", Index(r.series), r.copy, r.replica, Index(r.node), Name(r.phase), r.is_whole_job, Index(r.message),
        Index(r.devices), Text(r.submitted), Text(r.bound), Text(r.finished), Text(r.wait));
  }
  void Record(const JobRecord& r) override {
    Add("job", Index(r.series), r.copy, Name(r.state), r.nodes, r.racks, r.restarts, Text(r.submitted), Text(r.started),
        Text(r.finished), r.throughput.value_or(-1), r.slowdown.value_or(-1), Text(r.wait));
  }
  void Record(const EventRecord& r) override { Add("event", Text(r.time), r.object, r.reason, r.message); }
  void Record(const SampleRecord& r) override { Add("sample", Text(r.time), r.name, r.value); }

  [[nodiscard]] const std::vector<std::string>& lines() const { return lines_; }

 private:
  static std::string Text(SimTime time) { return time == kNever ? "never" : std::to_string(time.since_start.count()); }
  static std::string Text(std::optional<Duration> wait) { return wait ? std::to_string(wait->count()) : "none"; }

  template <typename... Fields>
  void Add(std::string line, const Fields&... fields) {
    ((line += fmt::format("|{}", fields)), ...);
    lines_.push_back(std::move(line));
  }

  std::vector<std::string> lines_;
};

// Gives each test an empty folder for its databases.
class DatabasesTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string Path(const std::string& name) const { return folder_ + "/" + name; }

  [[nodiscard]] std::vector<std::string> Replayed(const std::string& name, std::int64_t run) const {
    Transcript transcript;
    StoreReader(Path(name)).Replay(run, transcript);
    return transcript.lines();
  }

  // Each row as text, with bars between its cells.
  [[nodiscard]] std::vector<std::string> Rows(const std::string& name, std::string_view sql) const {
    sqlite::Connection database(Path(name));
    std::vector<std::string> rows;
    for (sqlite::Statement query = database.Prepare(sql); query.Step();) {
      std::string& row = rows.emplace_back(query.Text(0));
      for (int column = 1; column < query.ColumnCount(); ++column) row += fmt::format("|{}", query.Text(column));
    }
    return rows;
  }

  void Execute(const std::string& name, const char* sql) const {
    std::ofstream(Path(name), std::ios::app).close();
    sqlite::Connection(Path(name)).Execute(sql);
  }

  [[nodiscard]] std::string Bytes(const std::string& name) const {
    std::ifstream file(Path(name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  std::string folder_ = testing::TempDir() + "databases-XXXXXX";
};

}  // namespace fakefleet
