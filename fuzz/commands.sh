# ./run fuzz. It is sourced by ./run, and uses its functions.

# What reads a file or an import, as opposed to what writes one or registers types.
fuzzed_readers=(
  archive/src/{avx2,block_reader,chunk,column_decoder,compression,keyed_streams,lanes,planes,reader,damaged_file,scan,sequence,tables,unpacker}.cpp
  core/src/{schema,written_number}.cpp
  formatters/src/{kept_rows,keyed_imports,keyed_numbers,keyed_reader,packed_reader,plan,scanner,transcode,unnamed_values}.cpp
  formatters/src/{alternatives,binder,construction_members,construction_objects,construction_steps,keyed_survey,shared,shared_reader,text}.cpp
  snapshots/src/{checker,entity_reader,salvage,salvage_entities,salvage_values,shared_order,translator}.cpp
  snapshots/src/{batch_view,block_store,checked_block,snapshot_view,stored_pool,view_state}.cpp
  snapshots/src/{delta_parts,delta_reader,journal_file,journal_reader,journal_salvage,section_patch,section_rows}.cpp
  running/src/mirror_{apply,commit,edits,packet}.cpp
  worlds/src/{in_place,load,merge,merge_keys,stager,stager_pools}.cpp
  interchange/src/{draft,folded_list,gzip_reader,json_fields,json_ids,json_lexer,json_numbers,json_parser,json_reader}.cpp
  interchange/src/{json_schema,json_syntax_error,key_checker,key_set,keyed_parser,row_parser,slot_builder}.cpp
  interchange/src/{text_window,world_builder,zenecs}.cpp
)

# configure_fuzzing NAME FLAGS [CMAKE OPTIONS]
configure_fuzzing() {
  need "${library_packages[@]}" clang:clang++ libclang-rt-dev llvm
  local entt=(-DECSNAP_TEST_ENTT=OFF)
  if get_entt; then entt=(-DECSNAP_TEST_ENTT=ON "-DEnTT_DIR=$EnTT_DIR"); else say "skipped: the entt target"; fi
  configure "$1" -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Debug "-DCMAKE_CXX_FLAGS=$2" -DECSNAP_BUILD_FUZZER=ON \
    -DECSNAP_BUILD_INTERCHANGE=ON -DECSNAP_BUILD_CLI=OFF -DECSNAP_BUILD_C=OFF "${entt[@]}" "${@:3}"
  corpus=$build/fuzz/ecsnap_corpus
}

build_fuzzer() {
  configure_fuzzing fuzz "-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS" \
    "-DCMAKE_CXX_FLAGS_DEBUG=-O1 -gline-tables-only"
  compile --target ecsnap_fuzzer ecsnap_corpus
}

# The limit on processor time ends it, so that a busy machine does not shorten the run. The entropic schedule would
# take more time than the target does.
fuzz_one() {
  local build=$1 seconds=$2 target=$3 log=$1/$3.log
  "$build/fuzz/ecsnap_corpus" unpack "$target" "$build/inputs/$target"
  { (
    ulimit -c 0
    ulimit -S -t "$seconds"
    ECSNAP_FUZZ_TARGET=$target exec "$build/fuzz/ecsnap_fuzzer" -entropic=0 -max_len=4096 -timeout=120 -malloc_limit_mb=256 \
      "-artifact_prefix=$build/$target-" "$build/inputs/$target"
  ); } >"$log" 2>&1
  if (($? == 128 + $(kill -l XCPU))); then
    echo "$target: nothing found in $seconds s and $(grep -o '^#[0-9]*' "$log" | tail -1 | tr -d '#') runs"
  else
    tail -n 40 "$log"
    echo "$target: FAILED; see $log"
    return 1
  fi
}

keep_corpus() {
  local target
  build_fuzzer
  for target in $("$corpus" list); do
    "$corpus" unpack "$target" "$build/inputs/$target"
    rm -rf "$build/kept" && mkdir "$build/kept"
    # One input for each edge, and not for each count of passes over it, which keeps the replay short.
    ECSNAP_FUZZ_TARGET=$target "$build/fuzz/ecsnap_fuzzer" -merge=1 -use_counters=0 "$build/kept" "$build/inputs/$target" \
      2>"$build/keep.log" || die "could not shrink the inputs of $target; see $build/keep.log"
    "$corpus" pack "$target" "$build/kept"
  done
}

corpus_coverage() {
  local target
  configure_fuzzing coverage "-fprofile-instr-generate -fcoverage-mapping" -DCMAKE_CXX_FLAGS_DEBUG=-O0
  compile --target ecsnap_corpus
  rm -f "$build"/*.profraw
  for target in $(LLVM_PROFILE_FILE=/dev/null "$corpus" list); do
    LLVM_PROFILE_FILE=$build/$target.profraw "$corpus" replay "$target"
  done
  llvm-profdata merge -sparse "$build"/*.profraw -o "$build/corpus.profdata"
  llvm-cov report "$corpus" -instr-profile "$build/corpus.profdata" "${fuzzed_readers[@]/#/$root/}" |
    awk '/^Filename/ { printf "%-40s %6s %7s %8s\n", "file", "lines", "missed", "reached" }
         /%/ { printf "%-40s %6s %7s %8s\n", $1, $8, $9, $10 }'
}

command_fuzz() {
  local seconds=60 targets
  case ${1:-} in
    keep) keep_corpus && return ;;
    coverage) corpus_coverage && return ;;
    [0-9]*) seconds=$1 && shift ;;
  esac
  build_fuzzer
  targets=${*:-$("$corpus" list)}
  export -f fuzz_one
  xargs -n 1 -P "$jobs" bash -c 'fuzz_one "$@"' - "$build" "$seconds" <<<"$targets"
}
