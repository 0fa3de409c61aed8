// The manifest and the catalogs, to and from bytes. Both directions charge the memory that reading takes.
#pragma once

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/budget.hpp"

namespace ecsnap::detail {

[[nodiscard]] Result<void> encode_manifest(const Manifest& manifest, Budget& budget, Bytes& out);
[[nodiscard]] Result<Manifest> decode_manifest(ByteSpan bytes, Budget& budget);

[[nodiscard]] Result<void> encode_catalog(const Catalog& catalog, Budget& budget, Bytes& out);
[[nodiscard]] Result<Catalog> decode_catalog(ByteSpan bytes, Budget& budget);

}  // namespace ecsnap::detail
