// Telling the formats apart by their content.
#include "import.hpp"

#include <algorithm>

#include "ecsnap/archive/detail/repair.hpp"
#include "ecsnap/archive/detail/signatures.hpp"
#include "ecsnap/backends/detail/file_backend.hpp"
#include "ecsnap/saves/detail/public_call.hpp"
#include "gzip_reader.hpp"
#include "json_reader.hpp"
#include "model_folder.hpp"
#include "peeking_reader.hpp"
#include "snapshots/repairing.hpp"
#include "snapshots/sources.hpp"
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
  AnyReader(const interchange::Options& options, interchange::Origin& origin) noexcept
      : options_(options), origin_(origin), budget_(options.limits) {}

  Result<Import> read(const Location& source) {
    if (source.backend() != nullptr) return read_or_advise(*source.backend());
    file_ = lasting_name(source.path());
    ECSNAP_TRY_VALUE(folder, Folder::open(source.path()));
    if (folder) {
      origin_.kind = interchange::FileKind::model_folder;
      return finish(read_folder(*folder, budget_, options_.progress));
    }
    ECSNAP_TRY_VALUE(file, File::open(source.path()));
    FileReader in(std::move(file));
    return read_or_advise(in);
  }

  Result<Import> read_or_advise(ISnapshotBackend& in) {
    const std::uint64_t start = in.position();
    Result<Import> read = read_bytes(in);
    if (!read) return failure(with_advice_to_repair(read.error(), in, start, options_.limits));
    return read;
  }

  Result<Import> read_text(std::string_view text) {
    MemoryBackend in(bytes_of(text));
    return finish(read_json(in, budget_, options_.progress));
  }

 private:
  Result<Import> read_bytes(ISnapshotBackend& source) {
    PeekingReader in(source, options_.progress);
    // The archive's reader tells an empty file from a backend that was not rewound.
    if (in.start().empty()) return read_binary(source, {});
    origin_.gzipped = starts_as_gzip(in.start());
    Result<Import> imported = origin_.gzipped ? read_gzipped(in) : read_plain(in);
    if (imported) in.report();
    return imported;
  }

  Result<Import> read_gzipped(ISnapshotBackend& packed) {
    GzipReader unpacked(packed, options_.limits);
    PeekingReader in(unpacked, {});
    if (starts_as_gzip(in.start())) return fail(ErrorCode::foreign, "it is gzip inside gzip; unpack it once first");
    Result<Import> imported = read_plain(in);
    if (imported || !unpacked.ok() || imported.error().code == ErrorCode::limit) return imported;
    // Damage gives wrong bytes long before the checksum that shows it, and is the better thing to report.
    constexpr std::uint64_t worth_a_look = 64 << 20;
    unpacked.skip(worth_a_look);
    if (const auto& cause = unpacked.error(); cause && cause->code == ErrorCode::corrupt) return failure(*cause);
    return failure(imported.error().within("inside the gzip data"));
  }

  Result<Import> read_plain(PeekingReader& in) {
    if (const auto& cause = in.error()) return failure(*cause);
    if (starts_as_zenecs(in.start())) {
      origin_.kind = interchange::FileKind::zenecs;
      return finish(read_zenecs(in, budget_));
    }
    if (!starts_as_json(in.start())) return read_binary(in, in.start());
    origin_.kind = interchange::FileKind::json;
    return finish(read_json(in, budget_, {}, &origin_.foreign_json));
  }

  // All that is left comes here, since the archive's reader knows best what a damaged snapshot looks like.
  Result<Import> read_binary(ISnapshotBackend& in, std::string_view start) {
    const auto data = std::make_shared<SnapshotData>();
    SnapshotBuilder builder(*data);
    Result<SnapshotInfo> info = read_archive(in, builder, budget_, {});
    const bool is_own = start.starts_with(delta_signature.bytes) || start.starts_with(journal_signature.bytes);
    if (!info && info.error().code == ErrorCode::foreign && !is_own) {
      return fail(ErrorCode::foreign, "it is not an ecsnap snapshot, JSON, a ZenECS file, one of those in gzip, ",
                  "or a model folder: it starts with ", quote(start.substr(0, 16)));
    }
    if (!info) return failure(info.error());
    ECSNAP_TRY(check_nothing_follows(in, in.position()));
    origin_.info = std::move(*info);
    data->source_path = file_;
    return Import{Snapshot(data)};
  }

  Result<Import> finish(Result<Draft> draft) {
    if (!draft) return failure(draft.error());
    std::set<std::string> ids;
    for (const auto& world : draft->worlds)
      for (const PoolDraft& pool : world->pools) ids.insert(pool.info.id);
    draft->file = file_;
    ECSNAP_TRY_VALUE(snapshot, assemble(*draft, options_.limits));
    for (const IdWarning& warning : draft->warnings)
      if (options_.warn) options_.warn(warning.text);
    return Import{std::move(snapshot), {ids.begin(), ids.end()}, std::move(draft->warnings)};
  }

  const interchange::Options& options_;
  interchange::Origin& origin_;
  Budget budget_;
  std::string file_;
};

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
  // Damage can make a snapshot start as gzip does.
  Budget budget(limits);
  Bytes copy;
  ECSNAP_TRY_VALUE(stored, read_to_end(in, copy, budget));
  if (Bytes whole; repair(stored, budget, whole).value_or(false))
    return Snapshotter().salvage(MemoryBackend(stored), out, options);
  MemoryBackend packed(stored);
  ECSNAP_TRY_VALUE(bytes, unpack_until_damage(packed, limits));
  return Snapshotter().salvage(MemoryBackend(ByteSpan(bytes)), out, options).map_error([](const Error& error) {
    return error.within("inside the gzip data");
  });
}

}  // namespace

Result<Import> import_source(const Location& source, const interchange::Options& options, interchange::Origin& origin) {
  return AnyReader(options, origin).read(source);
}

Result<Import> import_json(std::string_view text, const interchange::Options& options) {
  interchange::Origin origin;
  return AnyReader(options, origin).read_text(text);
}

Result<SalvageResult> salvage_snapshot(const Location& damaged, MemoryBackend& out,
                                       const interchange::Options& options) {
  if (damaged.backend() != nullptr) return salvage_bytes(*damaged.backend(), out, options.limits, options.format);
  ECSNAP_TRY_VALUE(file, File::open(damaged.path()));
  FileReader in(std::move(file));
  return salvage_bytes(in, out, options.limits, options.format);
}

}  // namespace ecsnap::detail
