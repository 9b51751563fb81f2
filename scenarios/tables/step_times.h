#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "models/throughput/calibration.h"

namespace fakefleet {

// A table of ways to run one job on one system.
struct StepTable {
  struct Row {
    int line = 0;
    std::vector<std::string> cells;
  };
  std::vector<std::string> header;
  std::vector<Row> rows;
  std::vector<StepSample> samples;  // Of each row.
  std::vector<std::string> warnings;
};

enum class StepTableUse : std::uint8_t {
  kFit,      // It has step times, on one GPU and on several.
  kPredict,  // Any step times are not read.
};

// Reads a file, or "-", or throws BadInput. `encoding` is as in ByteSource::AssumeEncoding.
StepTable ReadStepTable(const std::string& path, std::istream& standard_input, StepTableUse use,
                        const std::string& encoding = {});

}  // namespace fakefleet
