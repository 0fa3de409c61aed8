#include <optional>

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "lanes.hpp"
#include "pipeline.hpp"
#include "sequence.hpp"

namespace ecsnap::detail {
namespace {

/// One chunk on its way in.
struct ReadJob {
  Chunk chunk;
  ByteSpan payload;  // With its padding.
  Bytes copy;        // Of the payload, where the backend cannot lend it.
  Bytes body;
  Result<void> outcome;
};

/// What one thread needs to check and decode payloads.
class Unpacker {
 public:
  Result<void> unpack(ReadJob& job) {
    Chunk& chunk = job.chunk;
    const ChunkHeader& header = chunk.header;
    if (checksum(job.payload) != header.payload_checksum) return fail(ErrorCode::corrupt, "its checksum fails");
    Cursor in(job.payload.first(header.stored_size));
    if (header.has_rows()) chunk.block.reset({in.varint32(), header.section, in.varint32(), in.varint32()});
    if (!in.ok()) return fail(ErrorCode::corrupt, "it is malformed");
    if (!chunk.wanted) return {};

    ByteSpan body = in.take(in.left());
    if (header.codec != Codec::none) {
      const std::size_t most = header.decoded_size + header.decoded_size / 4 + body_slack;
      if (!decompressor_.decompress(header.codec, body, most, job.body)) {
        return fail(ErrorCode::corrupt, "its ", to_string(header.codec), " data is malformed");
      }
      body = job.body;
    }
    if (header.has_rows()) return lanes_.decode(Cursor(body), header.decoded_size, chunk.block);
    if (body.size() != header.decoded_size) return fail(ErrorCode::corrupt, "it does not have its declared size");
    chunk.table = body;
    return {};
  }

 private:
  LaneCoder lanes_;
  Decompressor decompressor_;
};

class ArchiveReader {
 public:
  ArchiveReader(ISnapshotBackend& in, Budget& budget, unsigned threads)
      : in_(in), budget_(budget), pipeline_(threads, [this](std::size_t slot, std::size_t worker) {
          jobs_[slot].outcome = guarded([&] { return unpackers_[worker].unpack(jobs_[slot]); });
        }) {
    jobs_.resize(pipeline_.slots());
    unpackers_.resize(pipeline_.threads());
  }

  /// Reads until `enough` is true.
  Result<SnapshotInfo> read(IBlockSink& sink, bool (Sequence::*enough)() const noexcept) {
    const bool at_start = in_.position() == 0;
    HeaderBytes header{};
    offset_ = BackendAccess::read_up_to(in_, header);
    if (const auto& error = in_.error()) return failure(*error);
    if (offset_ == 0 && !at_start) {
      return fail(ErrorCode::empty, "the backend is at its end; rewind it to load what it holds");
    }
    ECSNAP_TRY_VALUE(minor, decode_file_header(ByteSpan(header).first(static_cast<std::size_t>(offset_))));
    Sequence sequence(sink, budget_, header, minor);
    while (!(sequence.*enough)()) {
      const Result<bool> must_wait = fetch(sequence);
      // What went wrong earlier in the file is reported first.
      const bool drain = must_wait.value_or(true);
      while (!pipeline_.empty() && (drain || pipeline_.full())) ECSNAP_TRY(retire(sequence));
      if (!must_wait) return failure(must_wait.error());
    }
    if (sequence.finished()) ECSNAP_TRY(sink.finish());
    return std::move(sequence.info());
  }

 private:
  // Submits the next chunk, and says whether later ones depend on it.
  Result<bool> fetch(const Sequence& sequence) {
    ReadJob& job = jobs_[pipeline_.next_slot()];
    Chunk& chunk = job.chunk;
    chunk.offset = offset_;
    if (!fill(chunk.header_bytes)) return cut_off("before the footer");
    ECSNAP_TRY_VALUE(header, decode_chunk_header(chunk.header_bytes, chunk.offset));
    chunk.header = header;
    chunk.wanted = sequence.wants(header);
    if (auto paid = budget_.charge(Cost::decoded_bytes, chunk_cost + (chunk.wanted ? header.decoded_size : 0)); !paid) {
      return failure(paid.error().within(where(sequence, chunk)));
    }

    const std::size_t size = padded(header.stored_size);
    if (const std::byte* lent = BackendAccess::borrow(in_, size)) {
      job.payload = {lent, size};
      offset_ += size;
    } else {
      job.copy.clear();
      job.payload = {job.copy.extend(size), size};
      if (!fill(job.copy)) return cut_off("inside " + where(sequence, chunk));
    }
    pipeline_.submit(chunk.wanted ? header.decoded_size : size);
    return !header.has_rows() && !header.spare();
  }

  Result<void> retire(Sequence& sequence) {
    ReadJob& job = jobs_[pipeline_.take()];
    Result<void> accepted = job.outcome ? sequence.accept(job.chunk) : job.outcome;
    if (accepted) return {};
    // A sink that refuses a table is speaking of what the file holds, and not of that chunk.
    const ErrorCode code = accepted.error().code;
    if (!job.chunk.header.has_rows() && code != ErrorCode::corrupt) return accepted;
    return failure(accepted.error().within(where(sequence, job.chunk)));
  }

  bool fill(std::span<std::byte> bytes) {
    const std::size_t read = BackendAccess::read_up_to(in_, bytes);
    offset_ += read;
    return read == bytes.size();
  }

  tl::unexpected<Error> cut_off(std::string_view place) const {
    if (const auto& error = in_.error()) return failure(*error);
    return fail(ErrorCode::truncated, "it is cut off at offset ", offset_, ", ", place);
  }

  static std::string where(const Sequence& sequence, const Chunk& chunk) {
    return concat(sequence.name(chunk.header), " (chunk at offset ", chunk.offset, ")");
  }

  ISnapshotBackend& in_;
  Budget& budget_;
  std::uint64_t offset_ = 0;
  std::vector<ReadJob> jobs_;
  std::vector<Unpacker> unpackers_;
  Pipeline pipeline_;
};

}  // namespace

Result<SnapshotInfo> read_archive(ISnapshotBackend& in, IBlockSink& sink, Budget& budget, unsigned threads) {
  return ArchiveReader(in, budget, threads).read(sink, &Sequence::finished);
}

Result<Manifest> read_archive_manifest(ISnapshotBackend& in, Budget& budget) {
  IgnoringSink sink;
  ECSNAP_TRY_VALUE(info, ArchiveReader(in, budget, 1).read(sink, &Sequence::has_manifest));
  return std::move(info.manifest);
}

}  // namespace ecsnap::detail
