#!/usr/bin/env bash
# A game may build ecsnap::ecsnap with -fno-exceptions. Fails if a source in the given folders has a `try` or a `throw`,
# and never asks whether there are exceptions.
set -euo pipefail
unguarded=$(grep -rlE --include='*.[ch]pp' '^[^/]*\b(try \{|throw\b)' "$@" | xargs -r grep -L __cpp_exceptions || true)
[[ -n $unguarded ]] || exit 0
echo "$unguarded"
echo "these sources need exceptions; use guarded" >&2
exit 1
