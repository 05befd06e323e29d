# shellcheck shell=bash
# Shared by the scripts that set a machine up.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { echo "trefoil: $*" >&2; }

# The folder in which a preset of CMakePresets.json builds.
build_folder() {
  if [[ $1 == default ]]; then echo "$root/build"; else echo "$root/build-$1"; fi
}

# One job per core and per 2 GB of memory, and few enough for a shared login node.
parallel_jobs() {
  local cores memory
  cores=$(env -u OMP_NUM_THREADS nproc)
  memory=$(awk '/^MemTotal/ {print int($2 / 2000000) + 1}' /proc/meminfo)
  printf '%s\n' "$cores" "$memory" 16 | sort -n | head -n 1
}

# Installs those of the Debian packages that are absent. Does nothing on other systems.
install_packages() {
  local package absent=() as_root=()
  command -v apt-get >/dev/null || return 0
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || absent+=("$package")
  done
  ((${#absent[@]})) || return 0
  say "installing with apt-get: ${absent[*]}"
  if ((EUID != 0)); then
    if ! sudo true; then
      say "that needs root, so going on with what is here"
      return 0
    fi
    as_root=(sudo)
  fi
  # One unreachable source fails the update, though the others may have all that we need.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${absent[@]}" >/dev/null
}
