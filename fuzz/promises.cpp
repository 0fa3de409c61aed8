#include "promises.hpp"

#include <algorithm>
#include <cstdio>
#include <ecsnap/interchange.hpp>
#include <set>

#include "snapshots/shared_order.hpp"
#include "snapshots/snapshot_data.hpp"

namespace ecsnap::fuzz {

void broken(std::string_view promise, std::string_view detail) {
  std::fprintf(stderr, "broken promise: %s: %s\n", std::string(promise).c_str(), std::string(detail).c_str());
  std::abort();
}

void expect_refusal(const Error& error) {
  using enum ErrorCode;
  for (const ErrorCode code : {io, not_durable, out_of_memory, no_formatter, plugin, exception, changed})
    if (error.code == code) broken("a file is refused for what it holds", error.message());
  const auto control = [](unsigned char letter) { return letter < ' ' || letter == 0x7F; };
  if (error.message().empty() || std::ranges::any_of(error.message(), control))
    broken("a message is text", error.message());
}

MemoryBackend backend_of(std::string_view bytes) {
  const detail::ByteSpan all = detail::bytes_of(bytes);
  return MemoryBackend(std::vector(all.begin(), all.end()));
}

std::string saved(const Snapshotter& snap, const Worlds& worlds, Codec codec) {
  MemoryBackend out;
  expect(snap.save(worlds, out, {.codec = codec, .level = 1, .threads = 1}), "what loads saves");
  return std::string(detail::text_of(out.bytes()));
}

std::string saved(const Snapshot& snapshot, Codec codec) {
  static const Snapshotter bare;
  MemoryBackend out;
  expect(bare.save(snapshot, out, {.codec = codec, .level = 1, .threads = 1}), "a snapshot saves");
  return std::string(detail::text_of(out.bytes()));
}

Codec codec_for(std::uint8_t choice) noexcept {
  return choice < 0xE0 ? Codec::none : choice < 0xF8 ? Codec::lz4 : Codec::zstd;
}

LoadOptions options_for(std::uint8_t choice) {
  LoadOptions options{.limits = small_limits, .threads = 1};
  switch (choice % 16) {
    case 1: options.unknown = UnknownPools::skip; break;
    case 2: options.unknown = UnknownPools::fail; break;
    case 3: options.subset.subtree({0, 0}); break;
    case 4: options.subset.without<Asleep>(); break;
    case 5: options.world = "b"; break;
    case 6: options.attachments = false; break;
    default: break;
  }
  return options;
}

namespace {

bool in_written_order(const Manifest& manifest) {
  const auto migrations_in_order = [](const WorldInfo& world) {
    std::set<std::pair<std::string, std::string>> distinct;
    for (const MigrationInfo& one : world.migrations) distinct.emplace(one.owner, one.id);
    const auto place = [](const MigrationInfo& one) { return std::tie(one.order, one.id, one.owner); };
    return distinct.size() == world.migrations.size() && std::ranges::is_sorted(world.migrations, {}, place);
  };
  return std::ranges::is_sorted(manifest.worlds, {}, &WorldInfo::name) &&
         std::ranges::is_sorted(manifest.plugins, {}, &PluginInfo::id) &&
         std::ranges::all_of(manifest.worlds, migrations_in_order);
}

// A file can give a hint that its values belie. No game writes such a file, and the JSON reader refuses the value.
bool belies_hint(const Error& error) {
  const std::string_view message = error.message();
  return message.ends_with("holds each key once") || message.find("does not fit a bitset of") != message.npos;
}

}  // namespace

void expect_same_in_format_1_0(const Snapshot& snapshot) {
  static const Snapshotter bare;
  MemoryBackend out;
  expect(bare.save(snapshot, out, {.codec = Codec::none, .threads = 1, .format = Format::v1_0}), "hints are dropped");
  expect(expect(bare.hash(MemoryBackend(out.bytes())), "format 1.0 has a hash") ==
             expect(bare.hash(snapshot), "a valid file has a hash"),
         "hints do not count in the hash");
}

void expect_lossless_json(const Snapshot& snapshot) {
  static const Snapshotter bare;
  Limits limits = small_limits;
  limits.depth *= 2;
  const Result<std::string> text = interchange::to_json(snapshot, {limits});
  if (!text) {
    // JSON has no way to write a key twice.
    const bool excused = text.error().code == ErrorCode::limit || text.error().message().ends_with("is repeated");
    if (!excused) broken("a valid file converts to JSON", text.error().message());
    return;
  }
  Result<Snapshot> imported = interchange::from_json(*text);
  if (!imported && belies_hint(imported.error())) return;
  const Snapshot back = expect(std::move(imported), "JSON that was written is read");
  const std::string again = expect(interchange::to_json(back), "JSON that was read is written");
  // Like a load and a save, it sorts the manifest's lists, numbers shared objects as pointers reach them, and drops
  // those that none does.
  const bool has_objects = std::ranges::any_of(
      expect(bare.inspect(backend_of(saved(snapshot, Codec::none))), "a valid file is inspected").worlds,
      [](const auto& world) { return world.shared_objects.blocks != 0; });
  Snapshot state = snapshot;
  if (has_objects) {
    detail::SnapshotSource blocks(snapshot);
    detail::SharedOrderFilter ordered(blocks, Limits{});
    state = expect(detail::collect_snapshot(ordered), "the objects of a valid file are put in order");
  }
  if (has_objects || !in_written_order(snapshot.manifest())) {
    const Snapshot twice = expect(interchange::from_json(again), "JSON that was written is read");
    expect(expect(interchange::to_json(twice), "JSON that was read is written") == again, "JSON is stable once sorted");
  } else if (again != *text) {
    broken("JSON is stable", *text + again);
  }
  expect(expect(bare.hash(back), "JSON has a hash") == expect(bare.hash(state), "a valid file has a hash"),
         "JSON loses nothing");
}

}  // namespace ecsnap::fuzz
