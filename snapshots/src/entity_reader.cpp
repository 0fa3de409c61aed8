#include "snapshots/entity_reader.hpp"

#include <algorithm>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

void append_numbers(Buffer<std::uint32_t>& numbers, ByteSpan bytes) {
  copy_numbers(reinterpret_cast<std::byte*>(numbers.extend(bytes.size() / 4)), bytes.data(), bytes.size(), 4);
}

}  // namespace

tl::unexpected<Error> wrong_lanes() { return fail(ErrorCode::corrupt, "its lanes do not have the sizes of its rows"); }

Result<void> check_slot_lanes(Block& block) {
  const std::size_t rows = block.place.rows;
  const std::size_t bits = (rows + 7) / 8;
  const bool fits = block.fixed().size() == 4 * rows && block.side().size() == bits && block.size() == 4 * rows + bits;
  return fits && block.place.first_row % 8 == 0 ? Result<void>() : wrong_lanes();
}

void EntityReader::begin(const Catalog& catalog, EntityTable& table, bool trusted) {
  table_ = &table;
  parts_ = table.recycle();
  parts_.generations.reserve(catalog.slot_count);
  parts_.live.reserve(catalog.live);
  parts_.free.reserve(catalog.free);
  parts_.unused = catalog.unused;
  parts_.checked = trusted;
  alive_bits_.clear();
}

Result<void> EntityReader::put(Block& block) {
  const std::size_t rows = block.place.rows;
  if (table_ == nullptr) return wrong_lanes();
  if (block.place.section == section::slot_table) {
    ECSNAP_TRY(check_slot_lanes(block));
    append_numbers(parts_.generations, block.fixed().view());
    alive_bits_.append(block.side().view());
  } else {
    if (block.owners().size() != 4 * rows || block.size() != 4 * rows) return wrong_lanes();
    append_numbers(block.place.section == section::live ? parts_.live : parts_.free, block.owners().view());
  }
  return {};
}

Result<void> EntityReader::settle() {
  if (table_ == nullptr) return {};
  EntityTable& table = *std::exchange(table_, nullptr);
  std::reverse(parts_.free.begin(), parts_.free.end());
  if (const auto assigned = table.assign(std::move(parts_)); !assigned)
    return failure(assigned.error().within("the entity table"));
  if (text_of(std::as_bytes(alive_bits(table))) != text_of(alive_bits_))
    return fail(ErrorCode::corrupt, "the entity table's alive bits do not match its order of entities");
  return {};
}

}  // namespace ecsnap::detail
