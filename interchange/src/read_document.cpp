// Telling the formats apart by their content.
#include "read_document.hpp"

#include <algorithm>

#include "ecsnap/backends/detail/file_backend.hpp"
#include "ecsnap/saves/detail/public_call.hpp"
#include "gzip_reader.hpp"
#include "model_folder.hpp"
#include "peeking_reader.hpp"
#include "zenecs.hpp"

namespace ecsnap::detail {
namespace {

bool starts_as_gzip(std::string_view start) noexcept { return start.starts_with("\x1F\x8B"); }

bool starts_as_json(std::string_view start) {
  if (start.empty() || start.substr(1).starts_with("ECS\r\n")) return false;  // A snapshot's first byte is damaged.
  const bool little = start.starts_with("\xFF\xFE") || (start.size() > 1 && start[1] == 0);
  const bool big = !little && (start.starts_with("\xFE\xFF") || start[0] == 0);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) start.remove_prefix(2);
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  std::string text;
  if (little || big) {
    if (start.size() == 1) return false;
    for (std::size_t i = 0; i + 1 < start.size(); i += 2)
      text += start[i + (big ? 0 : 1)] == 0 ? start[i + (big ? 1 : 0)] : '?';
  } else {
    text = start;
  }
  text.erase(0, text.find_first_not_of(" \t\r\n"));
  return text.empty() || text[0] == '{' || text[0] == '[' || text == "/" || text.starts_with("//") ||
         text.starts_with("/*");
}

/// Reads one source, of any format.
class AnyReader {
 public:
  /// With `keep_blocks`, a binary snapshot goes to `snapshot` and the document stays empty.
  AnyReader(const interchange::Options& options, bool keep_blocks) noexcept
      : options_(options), budget_(options.limits), keep_blocks_(keep_blocks) {}

  Result<Document> read(const Location& source) {
    if (source.backend() != nullptr) return read_bytes(*source.backend());
    ECSNAP_TRY_VALUE(folder, Folder::open(source.path()));
    if (folder) {
      origin.format = FileFormat::model_folder;
      return read_folder(*folder, budget_, options_.progress);
    }
    ECSNAP_TRY_VALUE(file, File::open(source.path()));
    FileReader in(std::move(file));
    return read_bytes(in);
  }

  Origin origin;
  std::optional<Snapshot> snapshot;

 private:
  Result<Document> read_bytes(ISnapshotBackend& source) {
    PeekingReader in(source, options_.progress);
    // The archive's reader tells an empty file from a backend that was not rewound.
    if (in.start().empty()) return read_binary(source, {});
    origin.gzipped = starts_as_gzip(in.start());
    Result<Document> document = origin.gzipped ? read_gzipped(in) : read_plain(in);
    if (document) in.report();
    return document;
  }

  Result<Document> read_gzipped(ISnapshotBackend& packed) {
    GzipReader unpacked(packed, options_.limits);
    PeekingReader in(unpacked, {});
    if (starts_as_gzip(in.start())) return fail(ErrorCode::foreign, "it is gzip inside gzip; unpack it once first");
    Result<Document> document = read_plain(in);
    if (document || !unpacked.ok() || document.error().code == ErrorCode::limit) return document;
    // Damage gives wrong bytes long before the checksum that shows it, and is the better thing to report.
    constexpr std::uint64_t worth_a_look = 64 << 20;
    unpacked.skip(worth_a_look);
    if (const auto& cause = unpacked.error(); cause && cause->code == ErrorCode::corrupt) return failure(*cause);
    return failure(document.error().within("inside the gzip data"));
  }

  Result<Document> read_plain(PeekingReader& in) {
    if (const auto& cause = in.error()) return failure(*cause);
    if (starts_as_zenecs(in.start())) {
      origin.format = FileFormat::zenecs;
      return read_zenecs(in, budget_);
    }
    if (!starts_as_json(in.start())) return read_binary(in, in.start());
    origin.format = FileFormat::json;
    return read_json(in, budget_, {}, &origin.foreign_json);
  }

  // All that is left comes here, since the archive's reader knows best what a damaged snapshot looks like.
  Result<Document> read_binary(ISnapshotBackend& in, std::string_view start) {
    Result<Document> document =
        keep_blocks_ ? read_blocks(in) : open_document(in, options_.limits, &origin.info.emplace());
    if (!document && document.error().code == ErrorCode::foreign) {
      origin.info.reset();
      return fail(ErrorCode::foreign, "it is not an ecsnap snapshot, JSON, a ZenECS file, one of those in gzip, ",
                  "or a model folder: it starts with ", quote(start.substr(0, 16)));
    }
    if (!document) return document;
    if (std::byte more{}; BackendAccess::read_up_to(in, {&more, 1}) != 0)
      return fail(ErrorCode::corrupt, "more bytes follow the end of the snapshot, at offset ", in.position() - 1);
    if (const auto& cause = in.error()) return failure(*cause);
    return document;
  }

  Result<Document> read_blocks(ISnapshotBackend& in) {
    ECSNAP_TRY_VALUE(blocks, Snapshotter().read(in, {.limits = options_.limits}));
    snapshot = std::move(blocks);
    return Document{};
  }

  const interchange::Options& options_;
  Budget budget_;
  bool keep_blocks_;
};

void give_warnings(const Document& document, const interchange::Options& options) {
  if (!options.warn) return;
  for (const Document::Warning& warning : document.warnings) options.warn(warning.text);
}

Result<Import> import_document(Document& document, const interchange::Options& options) {
  ECSNAP_TRY_VALUE(snapshot, capture_document(document, options.limits));
  give_warnings(document, options);
  std::set<std::string> ids;
  for (const Document::Part& part : document.worlds)
    for (const Pool* pool : kept_pools(part.world)) ids.insert(pool->kept->info.id);
  return Import{std::move(snapshot), {ids.begin(), ids.end()}, std::move(document.warnings)};
}

Result<Bytes> unpack_until_damage(ISnapshotBackend& packed, const Limits& limits) {
  // Small, since a read that meets damage gives nothing.
  constexpr std::size_t step = 256;
  GzipReader in(packed, limits);
  Budget budget(limits);
  Bytes bytes;
  for (std::size_t read = step; read == step;) {
    read = BackendAccess::read_up_to(in, {bytes.extend(step), step});
    bytes.resize(bytes.size() - step + read);
    ECSNAP_TRY(budget.charge(Cost::memory_bytes, read));
  }
  const auto& cause = in.error();
  if (!cause) return bytes;
  const bool damage = cause->code == ErrorCode::corrupt || cause->code == ErrorCode::truncated;
  if (!damage || bytes.size() == 0) return failure(*cause);
  return bytes;
}

Result<SalvageResult> salvage_bytes(ISnapshotBackend& source, MemoryBackend& out, const Limits& limits,
                                    std::optional<Format> format) {
  PeekingReader in(source, {});
  SalvageOptions options{.format = format};
  options.limits = limits;
  if (!starts_as_gzip(in.start())) return Snapshotter().salvage(in, out, options);
  ECSNAP_TRY_VALUE(bytes, unpack_until_damage(in, limits));
  return Snapshotter().salvage(MemoryBackend(ByteSpan(bytes)), out, options).map_error([](const Error& error) {
    return error.within("inside the gzip data");
  });
}

}  // namespace

Result<SalvageResult> salvage_snapshot(const Location& damaged, MemoryBackend& out, const Limits& limits,
                                       std::optional<Format> format) noexcept {
  return public_call(damaged.path(), [&]() -> Result<SalvageResult> {
    if (damaged.backend() != nullptr) return salvage_bytes(*damaged.backend(), out, limits, format);
    ECSNAP_TRY_VALUE(file, File::open(damaged.path()));
    FileReader in(std::move(file));
    return salvage_bytes(in, out, limits, format);
  });
}

Result<Document> read_document(const Location& source, const interchange::Options& options, Origin* origin) noexcept {
  return public_call(source.path(), [&] {
    AnyReader reader(options, false);
    Result<Document> document = reader.read(source);
    if (origin != nullptr) *origin = std::move(reader.origin);
    if (document) give_warnings(*document, options);
    return document;
  });
}

Result<Import> import_source(const Location& source, const interchange::Options& options) {
  AnyReader reader(options, true);
  ECSNAP_TRY_VALUE(document, reader.read(source));
  Result<Import> imported = reader.snapshot ? Import{std::move(*reader.snapshot)} : import_document(document, options);
  if (imported && source.backend() == nullptr) set_source(imported->snapshot, source.path());
  return imported;
}

Result<Import> import_json(std::string_view text, const interchange::Options& options) {
  MemoryBackend in(bytes_of(text));
  Budget budget(options.limits);
  ECSNAP_TRY_VALUE(document, read_json(in, budget, options.progress));
  return import_document(document, options);
}

}  // namespace ecsnap::detail
