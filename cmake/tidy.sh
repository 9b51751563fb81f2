#!/usr/bin/env bash
# Runs clang-tidy on the given source files, JOBS at a time, from the root of a project configured in build/.
# A file that passed is skipped until it, a project header that it includes, its flags or the checks change.
set -euo pipefail

readonly work=build/lint

# Writes standard input to a file only if that changes the file, so that what was made from it stays valid.
update() {
  local text
  text=$(cat)
  [[ -f $1 && $(<"$1") == "$text" ]] || printf '%s\n' "$text" >"$1"
}

# The build's commands, less what only g++ understands and what would not match the precompiled headers.
translate_commands() {
  sed -E 's/ -Winvalid-pch| -include [^ ]*cmake_pch\.hxx| -Wshadow=local| -fPIC| -O[0-3s]\b//g' build/compile_commands.json |
    update "$work/compile_commands.json"
}

# Parsing the standard library and GoogleTest would be most of the work, and clang cannot read g++'s precompiled
# headers. So the same lists of headers are compiled again here.
precompile() {
  local name=$1 list=$2
  grep '^#include' "$list" | update "$work/$name.h"
  if ! clang++-22 -std=c++20 -fsyntax-only -include-pch "$work/$name.pch" -x c++ /dev/null 2>/dev/null; then
    clang++-22 -std=c++20 -DFMT_SHARED -fpch-instantiate-templates -x c++-header "$work/$name.h" -o "$work/$name.pch"
  fi
}

fingerprint() {
  local file=$1 word inputs=()
  for word in $(g++ -std=c++20 -MM -MG -nostdinc -I. "$file" | tr -d '\134'); do
    if [[ -f $word ]]; then inputs+=("$word"); fi
  done
  {
    echo "$tidy_version"
    grep -F -- "-c $PWD/$file" "$work/compile_commands.json" || true
    sha256sum .clang-tidy cmake/tidy.sh "$file" "${inputs[@]}"
  } | sha256sum
}

tidy_one() {
  local file=${1#"$PWD/"} headers=common findings now
  local passed=$work/passed/${file//\//+}
  now=$(fingerprint "$file")
  if [[ -f $passed && $(<"$passed") == "$now" ]]; then return; fi
  if [[ $file == tests/* ]]; then headers=tests; fi
  if ! findings=$(clang-tidy-22 --quiet -p "$work" --extra-arg=-include-pch "--extra-arg=$PWD/$work/$headers.pch" \
    "$file" 2>&1); then
    echo "$findings"
    return 1
  fi
  echo "$now" >"$passed"
}

if [[ ${1-} == --one ]]; then
  tidy_one "$2"
  exit
fi

mkdir -p "$work/passed"
translate_commands
precompile common build/models/CMakeFiles/fakefleet_models.dir/cmake_pch.hxx
precompile tests build/tests/CMakeFiles/test_headers.dir/cmake_pch.hxx
tidy_version=$(clang-tidy-22 --version)
export tidy_version
printf '%s\0' "$@" | xargs -0 -n1 -P "${JOBS:-1}" "$0" --one
