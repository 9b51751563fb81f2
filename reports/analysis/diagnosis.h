#pragma once

#include <cstdint>
#include <string>

#include "models/results/diagnosis.h"
#include "reports/page/page.h"

namespace fakefleet {

enum class DiagnosisMedium : std::uint8_t { kTerminal, kFile };

// On a terminal it keeps to a screen or two, however large the cluster is. `explain_command` is ready for a shell, and
// lacks only --pod.
page::Page DiagnosisPage(const ClusterDiagnosis& diagnosis, DiagnosisMedium medium, const std::string& explain_command);

// One line, with nothing left out.
std::string DiagnosisJson(const ClusterDiagnosis& diagnosis);

}  // namespace fakefleet
