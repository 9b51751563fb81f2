#pragma once

#include <iosfwd>
#include <set>
#include <string>
#include <vector>

#include "models/scenario/scenario.h"
#include "scenarios/document/input_error.h"

namespace fakefleet {

struct LoadOptions {
  std::vector<std::string> inputs;         // Files, folders and "-".
  std::istream* standard_input = nullptr;  // What "-" reads.
  std::vector<std::string> settings;       // PATH=VALUE, each overriding a field under the Scenario's `spec`.
  // Files that are laid over the input, before `settings`. A Scenario's fields, or a bare map of them, are merged key
  // by key, list entries by name. Other objects are added, each replacing the input's of the same kind and name. The
  // setting variant=FILE, which is how a sweep stores one, adds another.
  std::vector<std::string> overlays;
  std::string encoding;          // Of tables without a byte order mark. Empty: UTF-8.
  bool strict = false;           // Refuse whatever an API server would, and every guess, even if they are allowed.
  bool allow_guesses = false;    // Only warn of a guess that can change the answer.
  bool keep_manifests = false;   // Fill in PodTemplate::manifest.
  bool skips_extenders = false;  // The scenario will be run without contacting its extenders.
  bool skip_digest = false;      // Leave LoadedScenario::digest empty, which saves time on a large input.
  bool trace_edits = false;      // Fill in LoadedScenario::edits.
};

struct LoadedScenario {
  Scenario scenario;
  std::vector<std::string> warnings;  // Each kind once, with a count and its first place. Guesses come first.
  std::string digest;                 // Of the bytes read, in hexadecimal. File names play no part.
  std::set<std::string> files;        // Every path that was read.
  // The same for loads of one input whose overlays and settings come to the same thing, the seed and policy apart.
  std::string edits;
};

// Reads and validates the inputs, or throws BadInput.
LoadedScenario Load(const LoadOptions& options);

}  // namespace fakefleet
