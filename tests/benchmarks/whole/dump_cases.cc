#include "tests/benchmarks/whole/dump_cases.h"

#include <fmt/format.h>
#include <sqlite3.h>
#include <yaml.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "tests/benchmarks/whole/dump_writer.h"
#include "tests/benchmarks/whole/process.h"

namespace fakefleet {
namespace {

constexpr int kDumpNodes = 5000;

double CpuSecondsOf(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double MebibytesOf(const std::string& path) { return static_cast<double>(std::filesystem::file_size(path)) / 0x1p20; }

void Print(std::string_view name, const Cost& cost, std::string_view remark) {
  fmt::print("{:<20} {:>6.2f} s {:>5.0f} MiB   {}\n", name, cost.cpu_s, cost.peak_mib, remark);
  static_cast<void>(std::fflush(stdout));
}

// `accept` is the SAX parser with a handler that does nothing.
void ParseJsonAlone(const std::string& path) {
  if (!nlohmann::json::accept(std::ifstream(path))) throw std::runtime_error("the dump is not valid JSON");
}

void ParseYamlAlone(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw std::runtime_error("cannot open the dump");
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_file(&parser, file.get());
  bool ended = false;
  for (yaml_event_t event; !ended && yaml_parser_parse(&parser, &event) != 0; yaml_event_delete(&event)) {
    ended = event.type == YAML_STREAM_END_EVENT;
  }
  yaml_parser_delete(&parser);
  if (!ended) throw std::runtime_error("the dump is not valid YAML");
}

void ReportReading(DumpFormat format, std::string_view name) {
  const Workbench bench;
  const bool is_json = format != DumpFormat::kYaml;
  const std::string file = is_json ? "dump.json" : "dump.yaml";
  const std::string path = bench.PathOf(file);
  WriteDump(path, format, kDumpNodes);
  const double bare_s = CpuSecondsOf([&] { is_json ? ParseJsonAlone(path) : ParseYamlAlone(path); });
  const Cost cost = bench.Run({"validate", file});
  Print(name, cost,
        fmt::format("{:.2f}x the bare parser's {:.2f} s, {:.2f}x the file's {:.0f} MiB", cost.cpu_s / bare_s, bare_s,
                    cost.peak_mib / MebibytesOf(path), MebibytesOf(path)));
}

void ReportCommand(const char* command, std::string_view name) {
  const Workbench bench;
  WriteDump(bench.PathOf("dump.json"), DumpFormat::kJson, kDumpNodes);
  Print(name, bench.Run({command, "dump.json"}), "20 Pending pods among 150,000 on 5,000 nodes, from JSON");
}

void ReportDiagnosis(std::string_view name) {
  const Workbench bench;
  WriteDump(bench.PathOf("dump.json"), DumpFormat::kJson, kDumpNodes, Backlog::kMany);
  const double reading_s = bench.Run({"validate", "dump.json"}).cpu_s;
  const Cost cost = bench.Run({"diagnose", "dump.json"});
  Print(name, cost,
        fmt::format("{:.2f}x the {:.2f} s of reading; 2,000 unlike Pending pods among 150,000 on 5,000 nodes",
                    cost.cpu_s / reading_s, reading_s));
}

// Hour-long pods of one GPU, which keep three quarters of the cluster busy.
void RunChurn(const Workbench& bench, int nodes, int pods) {
  bench.Write(
      "scenario.yaml",
      fmt::format("apiVersion: fakefleet/v1\nkind: Scenario\nmetadata: {{name: churn}}\nspec:\n"
                  "  pools: [{{name: node, count: {}, cpu: 96, memory: 1Ti,"
                  " nvidia: {{product: NVIDIA-A100-SXM4-80GB, count: 8}}}}]\n"
                  "  workloads: [{{name: work, count: {}, arrival: {{poisson: {}/h}},"
                  " duration: {{exponential: {{mean: 1h}}}}, template: {{apiVersion: v1, kind: Pod, spec:"
                  " {{containers: [{{name: main, image: app, resources: {{limits: {{nvidia.com/gpu: 1}}}}}}]}}}}}}]\n",
                  nodes, pods, nodes * 6));
  static_cast<void>(bench.Run({"run", "scenario.yaml"}));
}

// The least of several tries, each on a new connection.
double QueryFirstRunMs(const std::string& path) {
  static constexpr const char* kQuery =
      "select node, count(*) from pods where run_id = 1 group by node;"
      "select gpus, avg(started_s - submitted_s) from jobs where run_id = 1 group by gpus";
  const auto query = [&] {
    sqlite3* database = nullptr;
    const bool answered = sqlite3_open_v2(path.c_str(), &database, SQLITE_OPEN_READONLY, nullptr) == SQLITE_OK &&
                          sqlite3_exec(database, kQuery, nullptr, nullptr, nullptr) == SQLITE_OK;
    const std::string problem = sqlite3_errmsg(database);
    sqlite3_close(database);
    if (!answered) throw std::runtime_error(problem);
  };
  double least_s = std::numeric_limits<double>::infinity();
  for (int repeat = 0; repeat < 9; ++repeat) least_s = std::min(least_s, CpuSecondsOf(query));
  return least_s * 1000;
}

void ReportLargeRun(std::string_view name) {
  const Workbench bench;
  RunChurn(bench, 100, 10'000);
  const double alone_ms = QueryFirstRunMs(bench.PathOf("fakefleet.db"));
  RunChurn(bench, 100'000, 1'000'000);
  const double beside_ms = QueryFirstRunMs(bench.PathOf("fakefleet.db"));
  const Cost cost = bench.Run({"report", "fakefleet.db", "--run", "2", "-o", "report.html"});
  Print(name, cost,
        fmt::format(
            "a million pods in {:.2f} MiB of HTML; a small run's query takes {:.1f} ms alone, {:.1f} ms beside it",
            MebibytesOf(bench.PathOf("report.html")), alone_ms, beside_ms));
}

}  // namespace

std::vector<DumpCase> DumpCases() {
  return {{"dump-json", std::bind_front(ReportReading, DumpFormat::kJson)},
          {"dump-compact", std::bind_front(ReportReading, DumpFormat::kCompactJson)},
          {"dump-yaml", std::bind_front(ReportReading, DumpFormat::kYaml)},
          {"explain-dump", std::bind_front(ReportCommand, "explain")},
          {"diagnose-dump", ReportDiagnosis},
          {"run-dump", std::bind_front(ReportCommand, "run")},
          {"report", ReportLargeRun}};
}

}  // namespace fakefleet
