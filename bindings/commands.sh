# ./run wheel and ./run bench python, and the Python that tests the package. It is sourced by ./run, and uses its functions.

# Sets $python, which has pytest, the data-frame libraries, and what builds a wheel.
get_python() {
  local prefix=$root/build/arrow
  python=$prefix/bin/python
  [[ ! -f $prefix/complete ]] || return 0
  have micromamba || return 1
  say "installing Python with pyarrow, polars, pandas and DuckDB in build/arrow"
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge python=3.12 pyarrow-core libparquet polars python-duckdb pandas \
    matplotlib-base pytest scikit-build-core pip >&2 && touch "$prefix/complete"
}

# Sets $python_module to the CMake options that build the module, or that leave it out.
python_options() {
  python_module=(-DECSNAP_BUILD_PYTHON=OFF)
  if get_python; then
    python_module=(-DECSNAP_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$python")
  else
    say "skipped for want of pyarrow and the rest, which micromamba would install: the Python package"
  fi
}

# Builds the wheel, and the command from the same objects. Sets $wheel, $build, and a folder $scratch that lasts to the exit.
build_wheel() {
  need "${library_packages[@]}"
  get_python || die "this needs micromamba; without it, build the wheel with: pip wheel ."
  build=$root/build/wheel-objects
  rm -rf "$root/build/wheel"
  say "building the wheel"
  CMAKE_BUILD_PARALLEL_LEVEL=$jobs CXX=${CXX:-c++} "$python" -m pip wheel --quiet --no-build-isolation --no-index --no-deps \
    --wheel-dir "$root/build/wheel" "-Cbuild-dir=$build" -Ccmake.define.CMAKE_UNITY_BUILD_BATCH_SIZE=0 \
    -Ccmake.define.ECSNAP_WERROR=ON -Ccmake.define.ECSNAP_BUILD_CLI=ON "$root" >&2
  wheel=$(ls "$root"/build/wheel/*.whl)
  compile --target ecsnap_cli
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
}

bench_python() {
  build_wheel
  "$python" -m pip install --quiet --no-index --root-user-action=ignore --target "$scratch" "$wheel" >&2
  AWS_EC2_METADATA_DISABLED=true PYTHONPATH=$scratch "$python" -B "$root/bench/python/tables.py" "$build/cli/ecsnap" "$@"
}

command_wheel() {
  (($# <= 1)) || die "wheel takes one save to try it on"
  local save
  save=$(realpath -e "${1:-$root/tests/golden/files/saved/crowd-zstd.snap}")
  build_wheel
  cp "$root/tests/bindings/try_wheel.py" "$scratch"
  "$python" -m venv --without-pip "$scratch/clean"
  "$python" -m pip --python "$scratch/clean/bin/python" install --quiet --no-index "$wheel" >&2
  if have ldd && ldd "$scratch"/clean/lib/*/site-packages/ecsnap/_native*.so | grep -vE 'linux-vdso|ld-linux|lib(c|m|dl|pthread)\.so'; then
    die "the wheel needs those libraries"
  fi
  (cd "$scratch" && clean/bin/python -I try_wheel.py "$save" "$build/cli/ecsnap" >&2)
  echo "$wheel"
}
