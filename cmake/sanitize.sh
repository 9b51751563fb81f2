#!/usr/bin/env bash
# Checks the project under clang's sanitizers, JOBS processes at a time. docs/testing.md describes each part.
#   sanitize.sh                             both `suite` and `threads`
#   sanitize.sh suite [CTEST_ARGUMENT...]   the tests, under ASan and UBSan
#   sanitize.sh threads                     sweeps, under TSan
#   sanitize.sh fuzz [SECONDS [TARGET...]]  each fuzz target for so long, under ASan and UBSan
set -euo pipefail
cd "$(dirname "$0")/.."

readonly jobs=${JOBS:-1}

# build FOLDER SANITIZER WITH_TESTS TARGET
build() {
  cmake -S . -B "$1" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-22 -DFAKEFLEET_SANITIZE="$2" \
    -DBUILD_TESTING="$3"
  cmake --build "$1" -j "$jobs" --target "$4"
}

# Sets the sanitizers' options, with any further ones. Their usual status of 1 would pass for a missed expectation.
set_options() {
  local symbolizer options
  symbolizer=$(command -v llvm-symbolizer-22 || command -v llvm-symbolizer || command -v addr2line || true)
  options=exitcode=66:external_symbolizer_path=$symbolizer:${1-}
  export ASAN_OPTIONS=$options:handle_abort=1 UBSAN_OPTIONS=$options:print_stacktrace=1 TSAN_OPTIONS=$options
}

# checked FOLDER COMMAND...: fails if the command does, or if any process under it reports, even one whose status and
# output a test ignores.
checked() {
  local reports=$PWD/$1/findings status=0
  rm -rf "$reports"
  mkdir "$reports"
  set_options "log_path='$reports/report'"
  "${@:2}" || status=$?
  if [[ -n $(ls "$reports") ]]; then
    tail -n +1 "$reports"/* >&2
    status=1
  fi
  return "$status"
}

run_suite() {
  build build-asan address ON all
  echo "Skipped under ASan, which reserves terabytes: the tests' limits on address space."
  checked build-asan ctest --test-dir build-asan -j "$jobs" --output-on-failure --no-tests=error "$@"
}

sweep() {
  echo "fakefleet $*"
  checked build-tsan build-tsan/fakefleet "$@" --jobs 4 --db build-tsan/sweeps.db >/dev/null
}

run_threads() {
  build build-tsan thread OFF fakefleet
  rm -f build-tsan/sweeps.db # Or the sweeps would resume, and run nothing.
  local input=tests/fixtures/threads.yaml policies
  policies=$(build-tsan/fakefleet policies | cut -d' ' -f1 | sort -u | paste -sd,)
  sweep compare "$input" --policy "$policies" --seeds 2 --report build-tsan/compare.html
  sweep scale "$input" --vary pools.train.count=2,4,8 --policy kube-default,backfill+topology --seeds 4
  sweep capacity "$input" --vary pools.train.count=2..16 --target 'wait_p95_s<=1h' --seeds 4
  echo "No data race was found."
}

# The readers' own words, which the fuzzer would be slow to guess.
write_dictionary() {
  grep -rhoE --include='*.cc' --include='*.h' '"[A-Za-z][A-Za-z0-9./_-]{1,60}"' scenarios | sort -u >"$1"
}

run_fuzzers() {
  local seconds=${1:-60} targets=("${@:2}") work=$PWD/build-asan/fuzz target failed=()
  [[ $seconds =~ ^[1-9][0-9]*$ ]] || usage
  ((${#targets[@]})) || mapfile -t targets < <(ls tests/fuzz/corpus)
  for target in "${targets[@]}"; do [[ -d tests/fuzz/corpus/$target ]] || usage; done
  build build-asan address ON fuzzer
  mkdir -p "$work/tmp"
  write_dictionary "$work/words"
  set_options
  for target in "${targets[@]}"; do
    mkdir -p "$work/$target"
    if TMPDIR=$work/tmp build-asan/tests/fuzz/fuzzer --target="$target" -max_total_time="$seconds" -timeout=20 \
      -max_len=4096 -dict="$work/words" -artifact_prefix="$work/$target-" -print_final_stats=1 \
      "$work/$target" "$PWD/tests/fuzz/corpus/$target" 2>"$work/$target.log"; then
      echo "$target: $(sed -n 's/^stat::number_of_executed_units: *//p' "$work/$target.log") inputs, no finding"
    else
      grep -v '^#[0-9]' "$work/$target.log" >&2
      failed+=("$target")
    fi
  done
  if ((${#failed[@]})); then
    echo "Findings in: ${failed[*]}. Their inputs are in build-asan/fuzz/." >&2
    exit 1
  fi
}

usage() {
  echo "Usage: $0 [suite [CTEST_ARGUMENT...] | threads | fuzz [SECONDS [TARGET...]]]" >&2
  exit 2
}

case ${1-} in
  '')
    run_suite
    run_threads
    ;;
  suite) run_suite "${@:2}" ;;
  threads) run_threads ;;
  fuzz) run_fuzzers "${@:2}" ;;
  *) usage ;;
esac
