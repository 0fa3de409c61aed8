#!/usr/bin/env bash
# The adapters, the bindings and the command are built on what any user can include. Fails if a source under the given root includes
# a `detail` or internal header of another folder, or names `ecsnap::detail`.
set -euo pipefail
cd "$1"
status=0
grep -rnE --include='*.[ch]pp' \
  -e '#include *["<](ecsnap/[a-z]+/detail/|(\.\./)|(snapshots|worlds|saves)/)' \
  -e '(^|[^_a-z])detail::' adapters bindings cli examples | grep -v '#include "ecsnap/adapters/detail/' && status=1
((status == 0)) || echo "these lines reach into the library's detail; make what they need public" >&2
exit $status
