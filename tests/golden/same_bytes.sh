#!/usr/bin/env bash
# usage: same_bytes.sh [EMULATOR...] COMMAND
# On every platform the command gives the golden hashes, and writes the golden bytes from JSON, folders and pipes.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

golden=$(cd "$(dirname "$0")" && pwd)
command=("$@")
ecsnap() { "${command[@]}" "$@"; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for name in village crowd; do
  cp "$golden/files/saved/$name-zstd.snap" 'säve 世界.snap'
  none=$golden/files/saved/$name-none.snap
  [[ $(ecsnap hash 'säve 世界.snap') == $(awk -v name="saved/$name-zstd" '$1 == name { print $2 }' "$golden/expected.txt") ]]
  ecsnap convert 'säve 世界.snap' 'új/text.json'
  ecsnap convert 'új/text.json' "$name-模型/"
  ecsnap convert "$name-模型" again.snap --codec none
  cmp again.snap "$none"
  ecsnap convert - - --codec none <'säve 世界.snap' | cmp - "$none"
done

ecsnap dump - <"$golden/files/saved/travellers-none.snap" >hinted.json
ecsnap convert hinted.json - --codec none | cmp - "$golden/files/saved/travellers-none.snap"
ecsnap convert hinted.json - --codec none --format 1.0 | cmp - "$golden/files/saved/travellers-1.0.snap"

cp "$golden/files/saved/village-none.snap" village.snap
ecsnap set village.snap 0 golden.place x 77.5 >/dev/null
ecsnap dump village.snap --entity 0 --component golden.place | grep -F '"x": 77.5' >/dev/null
ecsnap report village.snap -o page.html
[[ $(head -c 15 page.html) == '<!doctype html>' ]]

head -c 3000 village.snap >cut.snap
status=0
ecsnap verify cut.snap 2>/dev/null || status=$?
((status == 1))
status=0
# shellcheck disable=SC2094
ecsnap salvage - cut.snap <cut.snap 2>/dev/null || status=$?
((status == 2))
status=0
# shellcheck disable=SC2094
ecsnap report - -o village.snap <village.snap 2>/dev/null || status=$?
((status == 2))
cmp cut.snap <(head -c 3000 village.snap)
ecsnap salvage - mended.snap <cut.snap >/dev/null
ecsnap salvage cut.snap mended.snap >/dev/null
ecsnap verify mended.snap >/dev/null
