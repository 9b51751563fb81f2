#!/usr/bin/env bash
# Does fakefleet's main job with the installation under the given prefix, from an empty folder.
set -euo pipefail

prefix=$(realpath -- "${1:?Usage: try-install.sh PREFIX}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
PATH=$prefix/bin:$PATH

# expect WHAT TEXT COMMAND...: the command succeeds and prints the text.
expect() {
  local what=$1 text=$2 output
  if ! output=$("${@:3}" 2>&1) || [[ $output != *"$text"* ]]; then
    printf '%s\n' "$output" "Failed: $what. Expected success and '$text' from: ${*:3}" >&2
    exit 1
  fi
  echo "  ok: $what"
}

run_built_in_example() {
  fakefleet example fragmented | fakefleet run -
}

# Prints what bash would offer for `fakefleet run --policy backf`.
complete_a_policy() {
  bash -c 'source "$1" && complete -p fakefleet || exit
    COMP_LINE="fakefleet run --policy backf" COMP_POINT=${#COMP_LINE} COMP_CWORD=3
    read -ra COMP_WORDS <<<"$COMP_LINE"
    _fakefleet fakefleet backf --policy 2>/dev/null
    echo "${COMPREPLY[@]}"' bash "$prefix/share/bash-completion/completions/fakefleet"
}

readonly examples=$prefix/share/fakefleet/examples
expect "the program is the installed one" "$prefix/bin/fakefleet" command -v fakefleet
expect "a built-in example runs" Expectations: run_built_in_example
expect "an installed example is compared" fifo fakefleet compare "$examples/backfill.yaml" \
  --policy fifo,backfill --seeds 2 --report report.html
expect "the report is whole" '</html>' cat report.html
expect "the trace example runs" Expectations: fakefleet run "$examples/traces/small.yaml"
expect "the runs were stored" runs.csv fakefleet report fakefleet.db --all -o runs.csv
expect "they can be read back" small-trace cat runs.csv
expect "the manual page opens" 'fakefleet compare INPUT' man -M "$prefix/share/man" fakefleet
expect "the docs are there" '# Install' cat "$prefix/share/doc/fakefleet/"{README.md,docs/install.md}
expect "bash completes a policy" backfill complete_a_policy
expect "zsh has its script" '#compdef fakefleet' cat "$prefix"/share/zsh/*/_fakefleet
expect "fish has its script" '--command fakefleet' cat "$prefix/share/fish/vendor_completions.d/fakefleet.fish"
