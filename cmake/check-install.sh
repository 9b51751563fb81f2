#!/usr/bin/env bash
# Builds fakefleet from a git URL, installs it with CMake and from its package, deletes the clone, and tries both.
# CMAKE_BUILD_TYPE, which CMake reads itself, and JOBS come from the environment.
set -euo pipefail

readonly url=${1:?Usage: check-install.sh GIT_URL}
work=$(realpath "$(mktemp -d)")
readonly work clone=$work/clone deb=$work/fakefleet.deb unpacked=$work/unpacked
as_root=()
((EUID == 0)) || as_root=(sudo --non-interactive)
must_purge=false

clean_up() {
  rm -rf "$work"
  if $must_purge; then "${as_root[@]}" dpkg --purge fakefleet; fi
}
trap clean_up EXIT

step() {
  printf '\n== %s\n' "$*"
}

fail() {
  echo "Failed: $*" >&2
  exit 1
}

# The commands of docs/install.md, with CMake's own defaults.
build_and_install() {
  git clone --quiet -- "$url" "$clone"
  cmake -S "$clone" -B "$clone/build" --log-level=WARNING
  cmake --build "$clone/build" -j "${JOBS:-1}"
  DESTDIR='' cmake --install "$clone/build" --prefix "$work/prefix" >/dev/null
  cpack --config "$clone/build/CPackConfig.cmake"
  mv "$clone"/build/fakefleet_*.deb "$deb"
}

inspect_package() {
  dpkg-deb --field "$deb" Package Version Depends
  dpkg-deb --extract "$deb" "$unpacked"
  [[ $(dpkg-deb --field "$deb" Depends) == *libcurl4*libsqlite3* ]] || fail "the package does not depend on its libraries"
  [[ $(file --brief "$unpacked/usr/bin/fakefleet") == *', stripped'* ]] || fail "the program is not stripped"
  [[ -f $unpacked/usr/share/man/man1/fakefleet.1.gz ]] || fail "the manual page is not compressed"
  if grep -rlF -- "$clone" "$unpacked"; then fail "the files above hold the path of the clone"; fi
}

# Prints why the package cannot be installed on this system, if there is a reason.
obstacle() {
  local path
  if ! "${as_root[@]}" true 2>/dev/null; then
    echo "installing needs root, or sudo without a password"
  elif [[ $(dpkg-query -W -f '${db:Status-Status}' fakefleet 2>/dev/null) =~ ^(not-installed)?$ ]]; then
    while IFS= read -r path; do
      if [[ -e /$path || -L /$path ]]; then
        echo "/$path is there already"
        return
      fi
    done < <(find "$unpacked" ! -type d -printf '%P\n')
  else
    echo "a package of fakefleet is installed already"
  fi
}

try_install=$(realpath "$(dirname "$0")/try-install.sh")

step "Building $url"
build_and_install
rm -rf "$clone"

step "The clone and its build are gone. Trying what cmake --install left"
"$try_install" "$work/prefix"
rm -rf "$work/prefix"

step "Inspecting the package"
inspect_package

reason=$(obstacle)
if [[ -n $reason ]]; then
  how="unpacked, not installed, since $reason"
  step "Trying the package, $how"
  "$try_install" "$unpacked/usr"
else
  how="installed with dpkg, and removed again"
  step "Trying the package, installed with dpkg"
  must_purge=true
  # Container images often tell dpkg to leave out manual pages and docs.
  "${as_root[@]}" dpkg --path-include='/*' --install "$deb"
  "$try_install" /usr
  "${as_root[@]}" dpkg --purge fakefleet
  must_purge=false
fi

step "Both installations work. The package was $how."
