
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/help.h"
#include "cli/version.h"
#include "scenarios/examples.h"
#include "sim/policies.h"

namespace fakefleet {
namespace {

// What is left of an 80-column terminal after an example's indent and its closing backslash.
constexpr std::size_t kExampleWidth = 64;

// Left alone, roff obeys some of these, and typesets the rest as characters that a shell does not take.
constexpr auto kRoffEscapes = std::to_array<std::pair<char, std::string_view>>(
    {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'"', "\\(dq"}, {'`', "\\(ga"}, {'^', "\\(ha"}, {'~', "\\(ti"}});

std::string Roff(std::string_view text) {
  std::string roff;
  for (const char c : text) {
    if (c == '.' && (roff.empty() || roff.back() == '\n')) roff += "\\&";  // Or the line would be a request.
    const auto* escape = std::ranges::find(kRoffEscapes, c, &std::pair<char, std::string_view>::first);
    roff += escape == kRoffEscapes.end() ? std::string_view(&c, 1) : escape->second;
  }
  return roff;
}

std::string Bold(std::string_view text) { return fmt::format("\\fB{}\\fR", Roff(text)); }

// The term is roff already.
std::string Entry(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n{}\n{}\n", term, Roff(meaning));
}

std::string FlagEntry(const Flag& flag) {
  std::string term = Bold(fmt::format("--{}", flag.name));
  if (flag.letter != 0) term = fmt::format("{}, {}", Bold(fmt::format("-{}", flag.letter)), term);
  // The help often names the choices by a word alone.
  const std::string value =
      flag.choices.empty() ? std::string(flag.value) : fmt::to_string(fmt::join(flag.choices, "|"));
  if (!value.empty()) term += fmt::format(" \\fI{}\\fR", Roff(value));
  return Entry(term, flag.help);
}

// Breaks a long command line before flags, in such a way that it can still be pasted.
std::string Continued(std::string_view line) {
  std::string text;
  std::size_t column = 0;
  while (!line.empty()) {
    const std::string_view piece = line.substr(0, line.find(" --", 1));
    const bool quoted = std::ranges::count(text, '\'') % 2 == 1;
    if (column > 0 && column + piece.size() > kExampleWidth && !quoted) {
      text += " \\\n ";
      column = 1;
    }
    text += piece;
    column += piece.size();
    line.remove_prefix(piece.size());
  }
  return text;
}

std::string CommandSection(const Command& command) {
  std::string roff = fmt::format(".SS \"{}\"\n{}\n", Roff(Synopsis(command)), Roff(command.description));
  for (const Flag& flag : command.flags) roff += FlagEntry(flag);
  for (const CommandExample& example : command.examples) {
    roff += fmt::format(".PP\n{}:\n.RS 4\n.nf\n{}\n.fi\n.RE\n", Roff(example.purpose), Roff(Continued(example.line)));
  }
  return roff;
}

template <typename Range>
std::string Summaries(const Range& things) {
  std::string roff = ".PP\n.PD 0\n";
  for (const auto& thing : things) roff += fmt::format(".TP 17\n{}\n{}\n", Bold(thing.name), Roff(thing.summary));
  return roff + ".PD\n";
}

constexpr std::string_view kPage = R"roff(.TH FAKEFLEET 1 "" "fakefleet {version}" "User Commands"
.nh
.ad l
.SH NAME
fakefleet \- simulate GPU clusters on Kubernetes
.SH SYNOPSIS
\fBfakefleet\fR \fICOMMAND\fR [\fIINPUT\fR...] [\fIFLAGS\fR]
.br
\fBfakefleet \-\-version\fR
.SH DESCRIPTION
\fBfakefleet\fR schedules manifests or job traces on nodes with fake GPUs, in virtual time, as kube\-scheduler does or
under another policy, and keeps what happened in SQLite.
It needs no cluster.
.PP
{input}
Flags go after the command and are spelt in full.
Every command takes \fB\-\-help\fR.
{overview}.SH COMMANDS
{commands}.SH POLICIES
\fB\-\-policy\fR names a quota system, a discipline, a placement, or up to one of each joined by \fB+\fR.
.SS "Quota systems: who is admitted"
{quotas}.SS "Disciplines: who goes next"
{disciplines}.SS "Placements: where"
{placements}.SH "EXIT STATUS"
.TP
.B 0
Done.
Pending pods and warnings are results, not failures.
.TP
.B 1
An expectation or a target was missed, or a gate failed.
.TP
.B 2
Bad input or usage.
.TP
.B 3
Anything else, such as a full disk.
.TP
.B 130
Interrupted.
Runs that were stored earlier are whole.
.SH FILES
.TP
.I fakefleet.db
The database in the current folder that gains each run, unless \fB\-\-db\fR names another.
.TP
.I PREFIX/share/fakefleet/examples/
The built\-in scenarios as files, and in \fItraces/\fR one that replays a trace.
\fIPREFIX\fR is where fakefleet was installed: \fI/usr\fR for the package.
.TP
.I PREFIX/share/doc/fakefleet/README.md
The start of the whole manual, which covers scenarios, traces, devices and the database.
.SH EXAMPLES
\fBfakefleet example\fR \fINAME\fR prints one of these scenarios, which runs as it is.
{examples}.SH "SEE ALSO"
.BR kubectl (1),
.BR sqlite3 (1)
)roff";

}  // namespace

std::string ManualPage(std::span<const Command> commands) {
  std::string sections;
  for (const Command& command : commands) sections += CommandSection(command);
  return fmt::format(fmt::runtime(kPage), fmt::arg("version", Roff(Version())), fmt::arg("input", Roff(kAboutInput)),
                     fmt::arg("overview", Summaries(commands)), fmt::arg("commands", sections),
                     fmt::arg("quotas", Summaries(QuotaSystems())), fmt::arg("disciplines", Summaries(Disciplines())),
                     fmt::arg("placements", Summaries(Placements())), fmt::arg("examples", Summaries(Examples())));
}

}  // namespace fakefleet
