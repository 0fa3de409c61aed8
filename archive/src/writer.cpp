#include <algorithm>
#include <optional>

#include "chunk.hpp"
#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/archive/detail/tables.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/pipeline.hpp"
#include "placement.hpp"
#include "writer_memory.hpp"

namespace ecsnap::detail {
namespace {

// A record larger than this is split over chunks.
constexpr std::size_t chunk_bytes = std::size_t{768} << 10;
// Spare copies go last, far from their originals, unless holding them back takes more memory than this.
constexpr std::size_t most_spare_bytes = std::size_t{2} << 20;
// A larger save hardly notices its allocations, and would leave megabytes behind.
constexpr std::size_t most_kept_bytes = std::size_t{512} << 10;

class ArchiveWriter final : public IBlockSink {
 public:
  ArchiveWriter(ISnapshotBackend& out, const WriterSettings& settings, Budget& budget, WriterMemory* memory)
      : out_(out),
        settings_(settings),
        budget_(budget),
        memory_(memory),
        parts_(memory != nullptr && memory->parts ? std::move(memory->parts) : std::make_unique<WriterMemory::Parts>()),
        pipeline_(settings.threads, [this](std::size_t slot, std::size_t worker) { work(slot, worker); }) {
    parts_->jobs.resize(pipeline_.slots());
    parts_->idle_lanes.resize(pipeline_.slots());
    parts_->idle_count = std::min(parts_->idle_count, pipeline_.slots());
    parts_->packers.resize(pipeline_.threads());
  }

  Result<void> begin(const Manifest& manifest) override {
    worlds_ = manifest.worlds.size();
    ECSNAP_TRY(encode_manifest(manifest, budget_, parts_->table));
    const HeaderBytes header = encode_file_header(manifest.format);
    format_ = manifest.format;
    const std::tuple packing(settings_.codec, settings_.level, format_);
    if (std::exchange(parts_->packed_for, packing) != packing)
      for (std::optional<Packer>& one : parts_->packers) one.reset();
    summing_ = settings_.parity && has_encodings_of_1_1();
    parts_->parity.clear();
    parts_->ledger.add_file_header(header);
    write(header);
    return put_table({.type = ChunkType::manifest}, parts_->table);
  }

  Result<void> begin_world(const Catalog& catalog) override {
    ECSNAP_TRY(encode_catalog(catalog, budget_, parts_->table));
    ECSNAP_TRY(
        put_table({.type = ChunkType::catalog, .codec = settings_.codec, .section = catalog.world}, parts_->table));
    parts_->plans.clear();
    parts_->ranks.begin_world(catalog, has_encodings_of_1_1());
    parts_->live_order.clear();
    // With no codec, no value is filtered.
    const std::size_t planned = section::first_pool + (settings_.codec == Codec::none ? 0 : catalog.pools.size());
    for (std::uint32_t i = 0; i < planned; ++i) parts_->plans.push_back(LanePlan::of(catalog, i));
    return {};
  }

  bool takes_pieces() const override { return true; }

  Result<void> put(Block& block) override {
    if (parts_->spares.payloads.size() > most_spare_bytes) {
      ECSNAP_TRY(drain());
      ECSNAP_TRY(write_spares());
    }
    const bool attachment = block.place.world == worlds_;
    const LanePlan& plan =
        attachment || block.place.section >= parts_->plans.size() ? no_plan_ : parts_->plans[block.place.section];
    ChunkHeader header{.type = attachment ? ChunkType::attachment : ChunkType::block,
                       .codec = settings_.codec,
                       .flags = block.hinted ? chunk_flag::hinted : std::uint16_t{0},
                       .section = block.place.section};
    if (!attachment && parts_->ranks.enabled()) header.flags |= rank(block);
    if (block.size() > chunk_bytes) return put_in_parts(header, block, plan);
    return submit(header, block.size(), false, [&](WriteJob& job) {
      job.plan = &plan;
      job.block.place = block.place;
      job.block.lanes.swap(block.lanes);
      if (parts_->idle_count != 0) block.lanes.swap(parts_->idle_lanes[--parts_->idle_count]);
    });
  }

  Result<void> finish() override {
    ECSNAP_TRY(drain());
    ECSNAP_TRY(write_spares());
    if (summing_) {
      ECSNAP_TRY(put_parity_and_index());
    } else {
      ECSNAP_TRY(put_table({.type = ChunkType::index, .codec = settings_.codec}, parts_->ledger.index()));
    }
    ECSNAP_TRY(put_table({.type = ChunkType::footer}, parts_->ledger.footer()));
    if (memory_ != nullptr && decoded_ <= most_kept_bytes) memory_->parts = std::move(parts_);
    return {};
  }

 private:
  [[nodiscard]] bool has_encodings_of_1_1() const { return settings_.codec != Codec::none && format_ != Format::v1_0; }

  // Gives the block's flags. The live order comes before any pool, so no worker reads the ranks while they change.
  std::uint16_t rank(Block& block) {
    if (block.place.section == section::live) {
      parts_->ranks.add_live(block.owners().view());
      return chunk_flag::kept;
    }
    return block.place.section >= section::first_pool && parts_->ranks.pay_for(block.owners().view())
               ? chunk_flag::ranked
               : 0;
  }

  // The parity covers the index, which lists the parity. So the index is made first, and written after it.
  Result<void> put_parity_and_index() {
    Ledger ahead = parts_->ledger;
    ahead.add_chunk({.type = ChunkType::parity}, {}, 0);
    Copies index;
    WriteJob& job = parts_->jobs[0];
    for (ByteSpan rest = ahead.index(); !rest.empty();) {
      job.table = rest.first(std::min(rest.size(), chunk_bytes));
      rest = rest.subspan(job.table.size());
      job.header = {.type = ChunkType::index,
                    .codec = settings_.codec,
                    .flags = rest.empty() ? std::uint16_t{0} : chunk_flag::continued,
                    .decoded_size = static_cast<std::uint32_t>(job.table.size())};
      ECSNAP_TRY(packer(0).pack(job));
      index.add(job);
    }
    const std::size_t chunks = index.headers.size() + 1;
    ECSNAP_TRY(budget_.charge(Cost::decoded_bytes, ahead.index().size() + chunks * decoded_cost::chunk));

    const std::uint64_t start = parts_->ledger.offset() + header_size;
    const std::size_t size = stripe_size(start + chunks * header_size + index.payloads.size() + footer_size);
    Cursor payloads(index.payloads);
    for (std::uint64_t offset = start + size; const ChunkHeader& header : index.headers) {
      parts_->parity.add(offset, encode_chunk_header(header, offset));
      parts_->parity.add(offset + header_size, payloads.take(padded(header.stored_size)));
      offset += header_size + padded(header.stored_size);
    }
    const Bytes stripe = parts_->parity.fold(size, start);
    summing_ = false;
    write_header(parity_header(stripe), 0);
    write(stripe);
    return write_copies(index, 0);
  }

  Packer& packer(std::size_t worker) {
    std::optional<Packer>& own = parts_->packers[worker];
    return own ? *own : own.emplace(settings_.codec, settings_.level, format_, parts_->ranks);
  }

  void work(std::size_t slot, std::size_t worker) noexcept {
    WriteJob& job = parts_->jobs[slot];
    job.outcome = guarded([&] { return packer(worker).pack(job); });
    if (!job.turn) return;
    std::byte* to = placement_.take_turn(*job.turn, job.outcome ? header_size + padded(job.header.stored_size) : 0);
    if (!job.outcome) return;
    to += header_size;
    job.each_piece([&](ByteSpan piece) {
      if (job.streams) {
        copy_streaming(to, piece);
      } else {
        std::copy_n(piece.data(), piece.size(), to);
      }
      to += piece.size();
    });
    if (job.streams) end_streaming();
  }

  // Copying is a large share of the work only when there is no codec.
  Result<std::optional<std::size_t>> claim_place(std::size_t decoded_size) {
    if (settings_.codec != Codec::none || !places_) return std::nullopt;
    const std::size_t most = header_size + padded(decoded_size + decoded_size / 4 + 2 * body_slack);
    if (const auto turn = pipeline_.empty() ? std::nullopt : placement_.claim(most)) return turn;
    ECSNAP_TRY(drain());
    placement_.restart(BackendAccess::room(out_, most));
    const auto turn = placement_.claim(most);
    places_ = turn.has_value();
    return turn;
  }

  template <class Fill>
  Result<void> submit(ChunkHeader header, std::size_t size, bool continued, Fill fill) {
    ECSNAP_TRY(budget_.charge(Cost::decoded_bytes, size + decoded_cost::chunk));
    header.decoded_size = static_cast<std::uint32_t>(size);
    decoded_ += size;
    if (continued) header.flags |= chunk_flag::continued;
    ECSNAP_TRY_VALUE(turn, claim_place(size));
    WriteJob& job = parts_->jobs[pipeline_.next_slot()];
    job.turn = turn;
    job.streams = parts_->ledger.offset() > cacheable_bytes;
    job.header = header;
    fill(job);
    pipeline_.submit(size);
    while (pipeline_.full() || pipeline_.ready()) ECSNAP_TRY(retire());
    return {};
  }

  // Jobs borrow from the caller in the next two, so none may be left when they return or throw.
  Result<void> put_table(const ChunkHeader& header, ByteSpan table) {
    const ScopeExit settle([&] { abandon(); });
    do {
      const ByteSpan part = table.first(std::min(table.size(), chunk_bytes));
      table = table.subspan(part.size());
      ECSNAP_TRY(submit(header, part.size(), !table.empty(), [&](WriteJob& job) { job.table = part; }));
    } while (!table.empty());
    return drain();
  }

  Result<void> put_in_parts(ChunkHeader header, Block& block, const LanePlan& plan) {
    const ScopeExit settle([&] { abandon(); });
    block.fixed().join();
    std::size_t left = block.size();
    for (std::size_t i = 0; i < Block::lane_count; ++i) {
      const std::size_t stride = stride_of(&block.lanes[i] == &block.fixed() ? plan.fixed : plan.side);
      const std::size_t most = chunk_bytes - (stride == 0 ? 0 : chunk_bytes % stride);
      for (ByteSpan rest = block.lanes[i].view(); !rest.empty();) {
        const ByteSpan part = rest.first(std::min(rest.size(), most));
        rest = rest.subspan(part.size());
        left -= part.size();
        if (i != 0) header.flags &= ~chunk_flag::ranked & 0xFFFF;
        ECSNAP_TRY(submit(header, part.size(), left != 0, [&](WriteJob& job) {
          job.plan = &plan;
          job.block.reset(block.place);
          job.block.lanes[i].lend(part);
        }));
      }
    }
    ECSNAP_TRY(drain());
    // Otherwise this memory would go round the ring, until every slot was as large as the largest record.
    block.lanes = {};
    return {};
  }

  void abandon() noexcept {
    while (!pipeline_.empty()) pipeline_.take();
  }

  Result<void> drain() {
    while (!pipeline_.empty()) ECSNAP_TRY(retire());
    return {};
  }

  Result<void> retire() {
    WriteJob& job = parts_->jobs[pipeline_.take()];
    ECSNAP_TRY(Result<void>(job.outcome));
    write_header(job.header, job.header.has_rows() ? job.block.place.rows : 0);
    if (job.turn) {
      BackendAccess::advance(out_, padded(job.header.stored_size));
    } else {
      job.each_piece([&](ByteSpan piece) { write(piece); });
    }
    if (job.header.stored_twice()) parts_->spares.add(job);
    if (job.header.kept()) parts_->live_order.add(job);
    if (job.header.ranked()) parts_->spares.take(parts_->live_order);
    if (job.header.has_rows() && parts_->idle_count < parts_->idle_lanes.size())
      job.block.lanes.swap(parts_->idle_lanes[parts_->idle_count++]);
    return status();
  }

  Result<void> write_spares() {
    ECSNAP_TRY(budget_.charge(Cost::decoded_bytes, parts_->spares.headers.size() * decoded_cost::chunk));
    return write_copies(parts_->spares, chunk_flag::spare);
  }

  Result<void> write_copies(Copies& copies, std::uint16_t flags) {
    Cursor payloads(copies.payloads);
    for (ChunkHeader header : copies.headers) {
      header.flags |= flags;
      write_header(header, 0);
      write(payloads.take(padded(header.stored_size)));
    }
    copies.clear();
    return status();
  }

  void write(ByteSpan bytes) {
    if (summing_) parts_->parity.add(std::exchange(summed_, summed_ + bytes.size()), bytes);
    out_.write_bytes(bytes);
  }

  void write_header(const ChunkHeader& header, std::uint32_t rows) {
    const HeaderBytes bytes = encode_chunk_header(header, parts_->ledger.offset());
    parts_->ledger.add_chunk(header, bytes, rows);
    write(bytes);
  }

  Result<void> status() const {
    if (const auto& error = out_.error()) return failure(*error);
    return {};
  }

  ISnapshotBackend& out_;
  WriterSettings settings_;
  Budget& budget_;
  std::size_t worlds_ = 0;
  Format format_ = default_format;
  Placement placement_;
  bool places_ = true;  // Until the backend turns out to have no window.
  LanePlan no_plan_;
  bool summing_ = false;
  std::uint64_t summed_ = 0;
  std::uint64_t decoded_ = 0;
  WriterMemory* memory_;
  std::unique_ptr<WriterMemory::Parts> parts_;
  Pipeline pipeline_;
};

}  // namespace

WriterMemory::WriterMemory() noexcept = default;
WriterMemory::~WriterMemory() = default;

Result<void> check_settings(const WriterSettings& settings) {
  if (settings.codec > Codec::zstd) return fail(ErrorCode::invalid_argument, "there is no such codec");
  if (settings.codec == Codec::zstd && (settings.level < 1 || settings.level > 22)) {
    return fail(ErrorCode::invalid_argument, "the zstd level is ", settings.level, "; it must be from 1 to 22");
  }
  return {};
}

std::unique_ptr<IBlockSink> make_archive_writer(ISnapshotBackend& out, const WriterSettings& settings, Budget& budget,
                                                WriterMemory* memory) {
  return std::make_unique<ArchiveWriter>(out, settings, budget, memory);
}

}  // namespace ecsnap::detail
