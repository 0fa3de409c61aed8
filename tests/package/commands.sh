# ./run package and ./run consumers. It is sourced by ./run, and uses its functions.

command_package() {
  need "${library_packages[@]}" dpkg-dev file
  configure release --preset release
  compile
  (cd "$build" && cpack -B packages >&2)
  ls "$build"/packages/*.deb "$build"/packages/*.tar.gz
}

# consume NAME [CMAKE OPTIONS]: builds and runs the program of tests/package/consumer, in $scratch.
consume() {
  local folder=$scratch/$1
  cmake -S "$scratch/consumer" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:2}" >&2
  cmake --build "$folder" --parallel "$jobs" >"$folder/build.log" || die "$1: the build failed: $(cat "$folder/build.log")"
  "$folder/consumer" "$folder/slot1.snap"
  if grep -E '"command".*(consumer|weather)\.cpp' "$folder/compile_commands.json" | grep -qE -- '-W(conversion|shadow|pedantic)'; then
    die "$1: the consumer has inherited warnings"
  fi
  if grep -qE '"file": .*/(tests|cli|interchange|examples)/' "$folder/compile_commands.json"; then
    die "$1: the consumer builds more than it links"
  fi
  say "$1: passed"
}

# Hides what only the other parts need, as on a machine that lacks it.
without_extras=(-DCMAKE_DISABLE_FIND_PACKAGE_{ZLIB,nlohmann_json,CLI11,Catch2}=ON --no-warn-unused-cli)

consume_shared() {
  configure shared --preset shared -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0
  compile
  cmake --install "$build" --prefix "$scratch/installed" >/dev/null
  mv "$scratch/installed" "$scratch/moved"
  consume shared "-DCMAKE_PREFIX_PATH=$scratch/moved" -DECSNAP_{xxhash,lz4,zstd,zlib}_LIBRARY=OFF --no-warn-unused-cli \
    -DCONVERTER=ON
  "$scratch/shared/converter" "$scratch/shared/slot1.snap" "$scratch/model"
  "$scratch/moved/bin/ecsnap" verify "$scratch/shared/slot1.snap"
}

consume_archives() {
  command_package >/dev/null
  mkdir "$scratch/unpacked"
  tar -xf "$build"/packages/*.tar.gz -C "$scratch/unpacked" --strip-components=1
  consume tarball "-DCMAKE_PREFIX_PATH=$scratch/unpacked"
  dpkg-deb --extract "$build"/packages/*.deb "$scratch/root"
  consume deb "-DCMAKE_PREFIX_PATH=$scratch/root/usr"
  "$scratch/root/usr/bin/ecsnap" verify "$scratch/deb/slot1.snap"
  apt-get -qq --simulate install "$build"/packages/*.deb >/dev/null || die "deb: its dependencies cannot be met"
}

command_consumers() {
  local way
  need "${library_packages[@]}" git:git
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cp -r "$root/tests/package/consumer" "$scratch"
  for way in ${*:-subdirectory fetch shared archives}; do
    case $way in
      subdirectory)
        git clone -q "$root" "$scratch/ecsnap"
        # An engine that gives these flags to all of its tree gives them to ecsnap too.
        consume subdirectory "-DECSNAP_FOLDER=$scratch/ecsnap" "${without_extras[@]}" "-DCMAKE_CXX_FLAGS=-fno-exceptions -fno-rtti"
        ;;
      fetch) consume fetch "-DECSNAP_URL=file://$root" "-DECSNAP_TAG=$(git -C "$root" rev-parse HEAD)" "${without_extras[@]}" ;;
      shared | archives) "consume_$way" ;;
      *) die "no such way to consume ecsnap: $way" ;;
    esac
  done
}
