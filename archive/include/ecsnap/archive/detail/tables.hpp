// The manifest and the catalogs, to and from bytes. Both directions charge the memory that reading takes.
#pragma once

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/budget.hpp"

namespace ecsnap::detail {

[[nodiscard]] Result<void> encode_manifest(const Manifest& manifest, Budget& budget, Bytes& out);
[[nodiscard]] Result<Manifest> decode_manifest(ByteSpan bytes, Budget& budget);

[[nodiscard]] Result<void> encode_catalog(const Catalog& catalog, Budget& budget, Bytes& out);
[[nodiscard]] Result<Catalog> decode_catalog(ByteSpan bytes, Budget& budget);
/// Fails with `corrupt` if its counts, holes or keys break a rule of the format. The two above do so too.
[[nodiscard]] Result<void> check_catalog(const Catalog& catalog);

}  // namespace ecsnap::detail
