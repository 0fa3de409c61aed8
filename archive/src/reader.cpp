#include <optional>

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/archive/detail/directory.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/pipeline.hpp"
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

class ArchiveReader {
 public:
  ArchiveReader(ISnapshotBackend& in, Budget& budget, const Threads& threads)
      : in_(in), budget_(budget), measuring_(budget), pipeline_(threads, [this](std::size_t slot, std::size_t worker) {
          ReadJob& job = jobs_[slot];
          job.outcome = guarded([&] {
            return job.chunk.skipped ? Result<void>() : unpackers_[worker].unpack(job.chunk, job.payload, job.body);
          });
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
    ECSNAP_TRY(keep(header));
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

  /// Lets `read` pass over what is not wanted, if the backend can seek and ends with an index and a footer.
  Result<void> find_index() {
    const std::uint64_t start = in_.position();
    const std::uint64_t length = in_.length().value_or(0);
    if (length < start + 2 * header_size + footer_size || !BackendAccess::can_seek(in_)) return {};
    // What is wrong with them is left for `read` to find, and to charge.
    if (read_index(start, length - start - header_size - footer_size)) entries_.emplace(index_);
    in_.seek(start);
    if (const auto& error = in_.error()) return failure(*error);
    return {};
  }

  ArchiveDirectory* directory = nullptr;  ///< Where this is set, it gets the places of the blocks.
  Bytes* kept_bytes = nullptr;            ///< Where this is set, it gets every byte that is read.
  bool measures_owners = false;

 private:
  bool read_index(std::uint64_t start, std::uint64_t footer_offset) {
    Budget trial_budget = budget_;
    ReadJob job;
    const ChunkHeader& header = job.chunk.header;
    const auto next_table = [&](ChunkType type) {
      if (!read_header(job.chunk) || header.type != type) return false;
      return trial_budget.take(Cost::decoded_bytes, decoded_cost::chunk + header.decoded_size) && read_payload(job) &&
             unpackers_[0].unpack(job.chunk, job.payload, job.body);
    };
    offset_ = footer_offset;
    if (!in_.seek(start + offset_) || !next_table(ChunkType::footer)) return false;
    index_offset_ = offset_ = index_offset_in(job.chunk.table, footer_offset).value_or(0);
    if (offset_ == 0 || !in_.seek(start + offset_)) return false;
    do {
      if (!next_table(ChunkType::index)) return false;
      index_.append(job.chunk.table);
    } while (header.continued());
    return offset_ == footer_offset;
  }

  // Submits the next chunk, and says whether later ones depend on it.
  Result<bool> fetch(const Sequence& sequence) {
    ReadJob& job = jobs_[pipeline_.next_slot()];
    Chunk& chunk = job.chunk;
    const ChunkHeader& header = chunk.header;
    ECSNAP_TRY(read_header(chunk));
    chunk.wanted = sequence.wants(header);
    const bool counts = chunk.wanted || (directory != nullptr && header.has_rows() && !header.spare());
    if (auto paid = budget_.charge(Cost::decoded_bytes, decoded_cost::chunk + (counts ? header.decoded_size : 0));
        !paid)
      return failure(paid.error().within(where(sequence, chunk)));

    chunk.owner_bytes = 0;
    chunk.measured = measures_owners && header.type == ChunkType::block && !header.spare() && !chunk.wanted &&
                     measuring_.take(Cost::decoded_bytes, header.decoded_size);
    chunk.skipped = skip_payload(chunk);
    if (!chunk.skipped && !read_payload(job)) return cut_off("inside " + where(sequence, chunk));
    ECSNAP_TRY(keep(chunk.header_bytes));
    ECSNAP_TRY(keep(job.payload));
    pipeline_.submit(chunk.wanted ? header.decoded_size : chunk.skipped ? 0 : job.payload.size());
    return !header.has_rows() && !header.spare();
  }

  Result<void> read_header(Chunk& chunk) {
    chunk.offset = offset_;
    if (!fill(chunk.header_bytes)) return cut_off("before the footer");
    ECSNAP_TRY_VALUE(header, decode_chunk_header(chunk.header_bytes, chunk.offset));
    chunk.header = header;
    return {};
  }

  bool read_payload(ReadJob& job) {
    const std::size_t size = padded(job.chunk.header.stored_size);
    if (const std::byte* lent = BackendAccess::borrow(in_, size)) {
      job.payload = {lent, size};
      offset_ += size;
      return true;
    }
    job.copy.clear();
    job.payload = {job.copy.extend(size), size};
    return fill(job.copy);
  }

  // The index stands in for the place of a block that is not read. The sequence builds the index again from every
  // header, so an entry that is repeated, missing or at another offset fails the read.
  bool skip_payload(Chunk& chunk) {
    if (!entries_) return false;
    const ChunkHeader& header = chunk.header;
    if (!in_record_) rows_ = header.spare() ? std::optional(0U) : entries_->rows_at(chunk.offset, header);
    in_record_ = header.continued();
    const std::size_t size = padded(header.stored_size);
    if (chunk.wanted || !rows_ || offset_ + size > index_offset_ || !in_.seek(in_.position() + size)) return false;
    offset_ += size;
    chunk.block.reset({0, header.section, 0, *rows_});
    return true;
  }

  Result<void> retire(Sequence& sequence) {
    ReadJob& job = jobs_[pipeline_.take()];
    Result<void> accepted = job.outcome ? sequence.accept(job.chunk) : job.outcome;
    if (accepted && directory != nullptr) list(job.chunk);
    if (accepted) return {};
    // A sink that refuses a table is speaking of what the file holds, and not of that chunk.
    const ErrorCode code = accepted.error().code;
    if (!job.chunk.header.has_rows() && code != ErrorCode::corrupt) return accepted;
    return failure(accepted.error().within(where(sequence, job.chunk)));
  }

  void list(const Chunk& chunk) {
    if (!chunk.header.has_rows() || chunk.header.spare()) return;
    if (!std::exchange(in_listed_block_, chunk.header.continued())) {
      directory->blocks.push_back(chunk.block.place);
      directory->first_chunks.push_back(directory->chunks.size());
    }
    directory->chunks.push_back({chunk.offset, chunk.header_bytes});
  }

  Result<void> keep(ByteSpan bytes) {
    if (kept_bytes == nullptr) return {};
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, bytes.size()));
    kept_bytes->append(bytes);
    return {};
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
  Budget measuring_;  // It bounds the work on owners, and fails no read.
  std::uint64_t offset_ = 0;
  Bytes index_;
  std::uint64_t index_offset_ = 0;
  std::optional<IndexCursor> entries_;
  std::optional<std::uint32_t> rows_;  // What the index says of the present record.
  bool in_record_ = false;
  bool in_listed_block_ = false;
  std::vector<ReadJob> jobs_;
  std::vector<Unpacker> unpackers_;
  Pipeline pipeline_;
};

class CatalogSink final : public IgnoringSink {
 public:
  explicit CatalogSink(std::vector<Catalog>& catalogs) noexcept : catalogs_(catalogs) {}

  Result<void> begin_world(const Catalog& catalog) override {
    catalogs_.push_back(catalog);
    return {};
  }

 private:
  std::vector<Catalog>& catalogs_;
};

}  // namespace

Result<SnapshotInfo> read_archive(ISnapshotBackend& in, IBlockSink& sink, Budget& budget, const Threads& threads) {
  return ArchiveReader(in, budget, threads).read(sink, &Sequence::finished);
}

Result<SnapshotInfo> read_archive_measured(ISnapshotBackend& in, IBlockSink& sink, Budget& budget,
                                           const Threads& threads) {
  ArchiveReader reader(in, budget, threads);
  reader.measures_owners = true;
  return reader.read(sink, &Sequence::finished);
}

Result<SnapshotInfo> read_archive_indexed(ISnapshotBackend& in, IBlockSink& sink, Budget& budget,
                                          const Threads& threads) {
  ArchiveReader reader(in, budget, threads);
  ECSNAP_TRY(reader.find_index());
  return reader.read(sink, &Sequence::finished);
}

Result<ArchiveDirectory> read_archive_directory(ISnapshotBackend& in, Budget& budget, Bytes* copy) {
  ArchiveDirectory directory;
  ArchiveReader reader(in, budget, 1);
  reader.directory = &directory;
  reader.kept_bytes = copy;
  if (copy == nullptr) ECSNAP_TRY(reader.find_index());
  CatalogSink sink(directory.catalogs);
  ECSNAP_TRY_VALUE(info, reader.read(sink, &Sequence::finished));
  directory.info = std::move(info);
  return directory;
}

Result<Manifest> read_archive_manifest(ISnapshotBackend& in, Budget& budget) {
  IgnoringSink sink;
  ECSNAP_TRY_VALUE(info, ArchiveReader(in, budget, 1).read(sink, &Sequence::has_manifest));
  return std::move(info.manifest);
}

}  // namespace ecsnap::detail
