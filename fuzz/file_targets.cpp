// What reads a file with no types.
#include <sstream>

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "promises.hpp"
#include "script.hpp"
#include "targets.hpp"

namespace ecsnap::fuzz {

namespace {

/// Writes down the blocks of the sections whose bits are set.
class Transcript final : public detail::IgnoringSink {
 public:
  explicit Transcript(std::uint8_t sections) noexcept : sections_(sections) {}

  bool wants(std::uint32_t /*world*/, std::uint32_t section) const override {
    return (sections_ >> section % 8 & 1) != 0;
  }
  Result<void> put(detail::Block& block) override {
    for (const std::uint32_t number : {block.place.world, block.place.section, block.place.first_row, block.place.rows})
      put_varint(bytes, number);
    for (const detail::Lane& lane : block.lanes) put_sized(bytes, lane.view());
    return {};
  }

  detail::Bytes bytes;

 private:
  std::uint8_t sections_;
};

void expect_reads_agree(const Script& script) {
  const auto transcript = [&](auto read) -> Result<std::string> {
    Transcript sink(static_cast<std::uint8_t>(~script.choice));
    MemoryBackend in = backend_of(script.file);
    detail::Budget budget(small_limits);
    return read(in, sink, budget, 1).map([&](const SnapshotInfo&) { return std::string(detail::text_of(sink.bytes)); });
  };
  const Result<std::string> streamed = transcript(detail::read_archive);
  const Result<std::string> indexed = transcript(detail::read_archive_indexed);
  if (streamed)
    expect(expect(indexed, "what is streamed is read by its index") == *streamed, "both reads give the same blocks");
  if (script.choice == 0 && !script.damaged) expect(!indexed || streamed, "the index admits no more than the stream");
}

/// Reads every part of a value, up to a number of them.
void touch(ValueCursor& at, std::size_t& left) {
  const ValueView& value = at.value();
  const std::span<const std::byte> bytes = value.bytes();
  if (!bytes.empty()) (void)detail::checksum(bytes);
  (void)value.as<double>();
  (void)value.hint();
  for (ValueCursor part = at.parts(); left != 0 && part.next();) touch(part, --left);
}

Result<void> read_pool(const StoredPool& pool) {
  std::size_t left = 10'000;
  for (std::size_t position = 0; position < pool.batch_count(); ++position) {
    ECSNAP_TRY_VALUE(batch, pool.batch(position));
    for (std::size_t row = 0; row < batch.size() && left != 0; ++row) {
      ValueCursor whole(batch.value(row));
      touch(whole, --left);
    }
    for (const ColumnView& column : batch.columns().value_or(std::vector<ColumnView>()))
      (void)detail::checksum({column.data() + (column.size() - 1) * column.stride(), column.width()});
  }
  ECSNAP_TRY_VALUE(all, pool.read_all());
  expect(all.size() == pool.info().rows, "a view gives every row");
  if (all.owners().empty()) return {};
  ECSNAP_TRY_VALUE(last, pool.find(all.owners().back()));
  expect(last && last->batch().first_row() + last->row() == all.size() - 1, "a view finds the row of an owner");
  return {};
}

Result<void> read_by_view(const Script& script) {
  const ViewOptions options{.limits = small_limits, .cache_bytes = std::size_t{script.choice} * 64};
  ECSNAP_TRY_VALUE(view, SnapshotView::open(std::make_shared<MemoryBackend>(backend_of(script.file)), options));
  for (std::size_t number = 0; number < view.world_count(); ++number) {
    const WorldView world = view.world(number);
    // First, so that it meets blocks that nothing has checked.
    const auto components = world.components_of({script.choice % 4U, Entity::any_generation});
    if (!components && components.error().code != ErrorCode::not_found) return failure(components.error());
    for (std::size_t position = 0; position < world.pools().size(); ++position)
      ECSNAP_TRY(read_pool(world.pool(position)));
    ECSNAP_TRY(world.shared_objects());
  }
  for (const AttachmentInfo& one : view.manifest().attachments) ECSNAP_TRY(view.attachment(one.name));
  return {};
}

}  // namespace

bool run_schema_only(std::string_view input) {
  static const Snapshotter bare = without_types();
  static Victim<World> victim(bare, saved(bare, sample_worlds().back()));
  const Script script(input);
  const LoadOptions options{.limits = small_limits, .threads = 1};

  expect_reads_agree(script);
  const Result<Snapshot> snapshot = bare.read(backend_of(script.file), options);
  std::istringstream stream(script.file);
  const Result<SnapshotInfo> verified = bare.verify(StreamBackend(stream), options);
  if (!snapshot) expect_refusal(snapshot.error());
  expect(snapshot || !verified, "what a stream verifies is read from memory");
  const bool loaded = victim.attempt(codec_for(script.choice),
                                     [&](World& world) { return bare.load(world, backend_of(script.file), options); });
  const Result<void> viewed = read_by_view(script);
  if (!viewed) expect_refusal(viewed.error());
  if (!verified) {
    expect_refusal(verified.error());
    return false;
  }
  if (!viewed && viewed.error().code != ErrorCode::limit)
    broken("what is verified is viewed", viewed.error().message());
  expect(bare.inspect(backend_of(script.file), options), "what is verified is inspected");
  const std::uint64_t hash = expect(bare.hash(backend_of(script.file)), "what is verified has a hash");
  const std::string converted = saved(*snapshot, codec_for(script.choice));
  expect(expect(bare.hash(backend_of(converted)), "a converted file has a hash") == hash, "a codec changes no hash");
  for (const AttachmentInfo& one : verified->manifest.attachments)
    expect(expect(bare.read_attachment(backend_of(script.file), one.name), "an attachment is read").size() == one.size,
           "it has its size");
  if (snapshot->manifest().worlds.empty()) return loaded;
  expect_same_in_format_1_0(*snapshot);
  expect_lossless_json(*snapshot);
  return loaded;
}

bool run_salvage(std::string_view input) {
  static const Snapshotter bare;
  const Script script(input);
  const Result<SnapshotInfo> before = bare.verify(backend_of(script.file), {.limits = small_limits, .threads = 1});
  MemoryBackend out;
  const auto salvaged =
      bare.salvage(backend_of(script.file), out,
                   {.codec = codec_for(script.choice), .level = 1, .threads = 1, .limits = small_limits});
  if (!salvaged) {
    expect_refusal(salvaged.error());
    expect(out.bytes().empty() || !out.ok(), "a failed salvage writes no file");
    if (before && !before->worlds.empty() && salvaged.error().code != ErrorCode::limit)
      broken("a valid file is salvaged", salvaged.error().message());
    return false;
  }
  const SnapshotInfo after = expect(bare.verify(MemoryBackend(out.bytes())), "a salvaged file is valid");
  std::uint64_t rows = 0;
  for (const auto& world : after.worlds)
    for (const auto& pool : world.pools) rows += pool.info.rows;
  expect(rows == salvaged->components_kept && !salvaged->message().empty(), "a salvage counts what it kept");
  if (!before || before->bytes != script.file.size()) return true;
  if (!salvaged->complete()) broken("a valid file loses nothing", salvaged->message());
  expect(expect(bare.hash(MemoryBackend(out.bytes())), "a salvaged file has a hash") ==
             expect(bare.hash(backend_of(script.file)), "a valid file has a hash"),
         "a valid file keeps its hash");
  return true;
}

}  // namespace ecsnap::fuzz
