#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/checked_lanes.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap {
namespace {

struct OwnedValue {
  detail::Bytes bytes;  // The three lanes, and then the keys.
  std::vector<std::string_view> keys;
  detail::CheckedLanes lanes;
  ValueView view;

  /// `bytes` has room already, so what was kept earlier stays where it is.
  detail::ByteSpan keep(detail::ByteSpan part) {
    bytes.append(part);
    return detail::ByteSpan(bytes).last(part.size());
  }
};

}  // namespace

Result<StoredValue> detail::ValueAccess::store(const Schema& schema, std::uint32_t node, const ValueBytes& bytes,
                                               const Limits& limits) noexcept {
  using detail::Cost;
  return detail::guarded([&]() -> Result<StoredValue> {
    if (node >= schema.nodes().size())
      return detail::fail(ErrorCode::invalid_argument, "the schema has no node ", node);
    std::uint64_t size = std::uint64_t{bytes.fixed.size()} + bytes.shape.size() + bytes.side.size();
    for (const std::string_view key : bytes.keys) {
      if (key.size() > detail::longest_key) return detail::fail(ErrorCode::corrupt, "a key is longer than 1024 bytes");
      size += key.size();
    }
    detail::Budget budget(limits);
    ECSNAP_TRY(budget.charge(Cost::memory_bytes, size + bytes.keys.size_bytes()));

    const auto owned = std::make_shared<OwnedValue>();
    owned->bytes.reserve(static_cast<std::size_t>(size));
    const detail::ByteSpan fixed = owned->keep(bytes.fixed);
    const detail::ByteSpan shape = owned->keep(bytes.shape);
    const detail::ByteSpan side = owned->keep(bytes.side);
    owned->keys.reserve(bytes.keys.size());
    for (const std::string_view key : bytes.keys)
      owned->keys.push_back(detail::text_of(owned->keep(detail::bytes_of(key))));

    detail::ValueReader in({budget});
    in.shape = detail::Cursor(shape);
    in.side = detail::Cursor(side);
    in.keys = owned->keys;
    owned->lanes = lanes_left(schema, in);
    const bool fits = fixed.size() == schema.layout(node).fixed_size || in.malformed();
    if (!fits || !detail::Scanner(schema, in).skip(node, fixed.data()) || !in.end()) return failure(in.take_error());
    owned->view = detail::ValueOpener::described(owned->lanes, node, fixed.data(), shape.data(), side.data());
    return StoredValue({owned, &owned->view});
  });
}

}  // namespace ecsnap
