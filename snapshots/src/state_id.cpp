#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/archive/detail/tables.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/snapshots/delta.hpp"
#include "snapshots/section_rows.hpp"

namespace ecsnap {
namespace detail {
namespace {

class StateDigest {
 public:
  Result<std::uint64_t> of(const SnapshotData& data, const Limits& limits) {
    ECSNAP_TRY_VALUE(worlds, rows_of(data));
    Budget uncounted(no_limits);
    Budget scanning(limits);
    Bytes table;
    put<std::uint8_t>(digests_, data.manifest.format == Format::v1_0 ? 0 : 1);
    ECSNAP_TRY(encode_manifest(data.manifest, uncounted, table));
    put(digests_, checksum(table));
    for (WorldRows& world : worlds) {
      ECSNAP_TRY(encode_catalog(*world.catalog, uncounted, table));
      put(digests_, checksum(table));
      for (SectionRows& rows : world.sections)
        if (const auto added = add(rows, scanning); !added)
          return failure(added.error().within(world.catalog->name(rows.number)));
    }
    ECSNAP_TRY_VALUE(attachments, data.attachment_bytes());
    for (const ByteSpan bytes : attachments) put(digests_, checksum(bytes));
    return checksum(digests_);
  }

 private:
  Result<void> add(SectionRows& rows, Budget& budget) {
    KeyTable keys;
    if (rows.schema.contains(Kind::keyed)) ECSNAP_TRY(rows.scan(keys, budget));
    Bytes key_lane;
    for (const std::string_view key : keys.keys()) put_text(key_lane, key);
    put<std::uint64_t>(digests_, rows.rows);
    const Rope all_keys(key_lane);
    for (const Rope* lane : std::array<const Rope*, 5>{&rows.owners, &all_keys, &rows.shape, &rows.fixed, &rows.side})
      put(digests_, checksum_of(*lane));
    return {};
  }

  std::uint64_t checksum_of(const Rope& lane) {
    if (lane.size() == 0) return checksum({});
    if (lane.from(0).size() == lane.size()) return checksum(lane.from(0));
    pieces_.reset();
    for (std::size_t done = 0; done < lane.size(); done += lane.from(done).size()) pieces_.add(lane.from(done));
    return pieces_.value();
  }

  Bytes digests_;
  Checksummer pieces_;
};

}  // namespace
}  // namespace detail

Result<std::uint64_t> state_id(const Snapshot& snapshot, const Limits& limits) noexcept {
  const detail::SnapshotData& data = detail::data_of(snapshot);
  if (const std::uint64_t known = data.known_id; known != 0) return known;
  const Result<std::uint64_t> id = detail::guarded([&] { return detail::StateDigest().of(data, limits); });
  if (id) data.known_id = *id;
  return id;
}

}  // namespace ecsnap
