# ./run cross. It is sourced by ./run, and uses its functions.

cross=$root/build/cross

# Unpacks Debian's sources of the C libraries. It has package lists of its own, and leaves the system's alone.
get_cross_sources() (
  [[ ! -f $cross/sources/complete ]] || return 0
  need dpkg-dev
  rm -rf "$cross/sources"
  mkdir -p "$cross"/sources/{lists,cache/archives}/partial
  cd "$cross/sources"
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Origin: Debian' \
    "Codename: $(. /etc/os-release && echo "$VERSION_CODENAME")" | sort -u >sources.list
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" -o "APT::Sandbox::User=$(id -un)")
  { "${apt[@]}" update && "${apt[@]}" source xxhash lz4 libzstd zlib; } >log 2>&1 || die "no sources; see $PWD/log"
  touch complete
)

# Sets $triple, $system and $emulator, and installs them.
choose_platform() {
  system=Linux
  case $1 in
    s390x | aarch64) triple=$1-linux-gnu emulator=qemu-$1 ;;
    i686) triple=i686-linux-gnu emulator=qemu-i386 ;;
    windows) triple=x86_64-w64-mingw32 system=Windows emulator=wine ;;
    *) die "no such platform: $1" ;;
  esac
  if [[ $system == Linux ]]; then
    need "g++-$triple" qemu-user
    # With the host's own 32-bit C library, which its cache may list, this loader hangs at the first thread.
    emulator+=";-L;/usr/$triple;-E;LD_LIBRARY_PATH=/usr/$triple/lib"
    compilers=("-DCMAKE_C_COMPILER=$triple-gcc" "-DCMAKE_CXX_COMPILER=$triple-g++")
  else
    need g++-mingw-w64-x86-64-posix wine wine64
    compilers=("-DCMAKE_C_COMPILER=$triple-gcc-posix" "-DCMAKE_CXX_COMPILER=$triple-g++-posix")
    # With its debugger, Wine gives exit code 0 for a program that crashes.
    export WINEPREFIX=$cross/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' LC_ALL=C.UTF-8
    WINEPATH="$(dirname "$("$triple-g++-posix" -print-file-name=libstdc++-6.dll)");/usr/$triple/lib"
    export WINEPATH
    [[ -d $WINEPREFIX ]] || { mkdir -p "$cross" && wine wineboot --init >&2; }
  fi
}

# The libraries that are only headers are the host's. A prefix of links shows them, and no other header of the host.
link_headers() {
  local prefix=$1 name
  mkdir -p "$prefix"/{include,share/cmake}
  for name in boost tl catch2 nlohmann CLI; do ln -sfn "/usr/include/$name" "$prefix/include/$name"; done
  config() {
    mkdir -p "$prefix/share/cmake/$1"
    printf 'if(NOT TARGET %s)\n  add_library(%s INTERFACE IMPORTED)\n  target_include_directories(%s INTERFACE "%s")\nendif()\n' \
      "$2" "$2" "$2" "$prefix/include" >"$prefix/share/cmake/$1/$1Config.cmake"
    echo 'set(PACKAGE_VERSION_COMPATIBLE TRUE)' >"$prefix/share/cmake/$1/$1ConfigVersion.cmake"
  }
  config Boost Boost::headers
  config tl-expected tl::expected
  config CLI11 CLI11::CLI11
  config Catch2 Catch2::Catch2
  config nlohmann_json nlohmann_json::nlohmann_json
}

# build_dependencies PREFIX [CMAKE OPTIONS]
build_dependencies() {
  local prefix=$1
  get_cross_sources
  cmake -S "$root/tests/cross/dependencies" -B "$prefix/build" -G Ninja --log-level=WARNING "${@:2}" \
    "-DSOURCES=$cross/sources" "-DCMAKE_INSTALL_PREFIX=$prefix" >&2
  cmake --build "$prefix/build" --parallel "$jobs" --target install >/dev/null
  link_headers "$prefix"
}

# The command's tests need a POSIX shell, so the host's build of them runs the command that is in $build.
test_cross_command() (
  local skipped='~[.]'
  if [[ $system == Windows ]]; then
    skipped+='~[posix]'
    say "skipped under Wine: the command's tests that are tagged [posix], which need a terminal, signals or named streams"
  fi
  export ECSNAP_TEST_PLUGINS=$build/tests/plugins ECSNAP_TEST_COMMAND
  ECSNAP_TEST_COMMAND="${emulator//;/ } '$(find "$build/cli" -maxdepth 1 -name ecsnap -o -name ecsnap.exe)'"
  configure_test
  compile --target test_cli
  "$build/tests/cli/test_cli" "$skipped"
)

# The sources that only Windows compiles.
lint_windows() {
  get_tidy
  local headers
  headers=$(dirname "$("$triple-g++-posix" -print-libgcc-file-name)")/include/c++
  grep -lw _WIN32 "$root"/*/src/*.cpp | cat - <(ls "$root"/*/src/*_windows.cpp) |
    run_tidy "--extra-arg=--target=$triple" "--extra-arg=-isystem$headers" "--extra-arg=-isystem$headers/$triple" ||
    die "lint found faults in the sources for Windows"
}

cross_one() (
  local platform=$1 triple system emulator compilers
  local prefix=$cross/$platform/prefix
  choose_platform "$platform"
  local target=("-DCMAKE_SYSTEM_NAME=$system" "${compilers[@]}" -DCMAKE_BUILD_TYPE=Debug --no-warn-unused-cli
    -DCMAKE_C_FLAGS_DEBUG=-O1 -DCMAKE_CXX_FLAGS_DEBUG=-O1)
  build_dependencies "$prefix" "${target[@]}"
  configure "cross/$platform/ecsnap" "${target[@]}" "-DCMAKE_PREFIX_PATH=$prefix" "-DCMAKE_CROSSCOMPILING_EMULATOR=$emulator" \
    "$whole_libraries" -DECSNAP_BUILD_TESTS=ON -DECSNAP_BUILD_CLI=ON -DECSNAP_BUILD_C=OFF -DECSNAP_WERROR=ON
  compile -- -k 0
  run_tests --label-exclude slow --timeout 900
  test_cross_command
  if [[ $system == Windows ]]; then
    configure cross/windows/lint "${target[@]}" "-DCMAKE_PREFIX_PATH=$prefix" -DECSNAP_BUILD_C=OFF -DECSNAP_UNITY=OFF \
      -DCMAKE_CXX_USE_RESPONSE_FILE_FOR_INCLUDES=OFF
    lint_windows
  fi
)

cross_web() (
  local tools=$cross/emscripten prefix=$cross/web/prefix
  need chromium:chromium python3
  if [[ ! -x $tools/bin/emcc ]]; then
    have micromamba || die "Emscripten needs micromamba on PATH"
    say "installing Emscripten in build/cross/emscripten"
    micromamba create -y -q -p "$tools" -c conda-forge emscripten=4.0.9 >&2
  fi
  export CONDA_PREFIX=$tools PATH=$tools/bin:$PATH
  local target=("-DCMAKE_TOOLCHAIN_FILE=$(echo "$tools"/lib/emscripten-*)/cmake/Modules/Platform/Emscripten.cmake"
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O1 -DCMAKE_CXX_FLAGS_DEBUG=-O1 --no-warn-unused-cli)
  build_dependencies "$prefix" "${target[@]}"
  configure cross/web/ecsnap "${target[@]}" "-DCMAKE_FIND_ROOT_PATH=$prefix" "-DCMAKE_PREFIX_PATH=$prefix" \
    "-DCMAKE_CROSSCOMPILING_EMULATOR=$tools/bin/node" "$whole_libraries" -DCMAKE_CXX_FLAGS=-fwasm-exceptions \
    "-DCMAKE_EXE_LINKER_FLAGS=-sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB" \
    -DECSNAP_BUILD_TESTS=ON -DECSNAP_BUILD_EXAMPLES=ON -DECSNAP_BUILD_CLI=OFF -DECSNAP_BUILD_C=OFF -DECSNAP_WERROR=ON
  compile -- -k 0
  run_tests --label-exclude slow --timeout 240
)

# Debian's default clang is too old for libc++'s ranges. Each source is compiled alone, so a missing include shows.
cross_libcxx() {
  need clang-19 libc++-19-dev libc++abi-19-dev
  configure_everything cross/libc++ -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_FLAGS=-stdlib=libc++ \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0 -DECSNAP_UNITY=OFF
  compile -- -k 0
  run_tests --label-exclude slow
}

command_cross() {
  local platform
  need "${library_packages[@]}" catch2
  for platform in ${*:-libc++ s390x aarch64 i686 windows web}; do
    case $platform in
      libc++) cross_libcxx ;;
      web) cross_web ;;
      *) cross_one "$platform" ;;
    esac
    say "$platform: passed"
  done
}
