#include <algorithm>
#include <optional>

#include "chunk.hpp"
#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "packer.hpp"
#include "parity.hpp"
#include "pipeline.hpp"
#include "placement.hpp"
#include "tables.hpp"

namespace ecsnap::detail {
namespace {

// A record larger than this is split over chunks.
constexpr std::size_t chunk_bytes = std::size_t{768} << 10;
// Spare copies go last, far from their originals, unless holding them back takes more memory than this.
constexpr std::size_t most_spare_bytes = std::size_t{2} << 20;

/// Chunks that are to be written a second time.
struct Copies {
  std::vector<ChunkHeader> headers;
  Bytes payloads;

  void add(const WriteJob& job) {
    headers.push_back(job.header);
    job.each_piece([&](ByteSpan piece) { payloads.append(piece); });
  }
  void take(Copies& other) {
    headers.insert(headers.end(), other.headers.begin(), other.headers.end());
    payloads.append(other.payloads);
    other.clear();
  }
  void clear() noexcept {
    headers.clear();
    payloads.clear();
  }
};

class ArchiveWriter final : public IBlockSink {
 public:
  ArchiveWriter(ISnapshotBackend& out, const WriterSettings& settings, Budget& budget)
      : out_(out),
        settings_(settings),
        budget_(budget),
        pipeline_(settings.threads, [this](std::size_t slot, std::size_t worker) { work(slot, worker); }) {
    jobs_.resize(pipeline_.slots());
    idle_lanes_.reserve(pipeline_.slots());
    packers_.resize(pipeline_.threads());
  }

  Result<void> begin(const Manifest& manifest) override {
    worlds_ = manifest.worlds.size();
    ECSNAP_TRY_VALUE(table, encode_manifest(manifest, budget_));
    const HeaderBytes header = encode_file_header(manifest.format);
    format_ = manifest.format;
    if (settings_.parity && has_encodings_of_1_1()) parity_.emplace();
    ledger_.add_file_header(header);
    write(header);
    return put_table({.type = ChunkType::manifest}, table);
  }

  Result<void> begin_world(const Catalog& catalog) override {
    ECSNAP_TRY_VALUE(table, encode_catalog(catalog, budget_));
    ECSNAP_TRY(put_table({.type = ChunkType::catalog, .codec = settings_.codec, .section = catalog.world}, table));
    plans_.clear();
    ranks_.begin_world(catalog, has_encodings_of_1_1());
    live_order_.clear();
    for (std::uint32_t i = 0; i < section::first_pool + catalog.pools.size(); ++i) {
      plans_.push_back(LanePlan::of(catalog, i));
    }
    return {};
  }

  bool takes_pieces() const override { return true; }

  Result<void> put(Block& block) override {
    if (spares_.payloads.size() > most_spare_bytes) {
      ECSNAP_TRY(drain());
      ECSNAP_TRY(write_spares());
    }
    const bool attachment = block.place.world == worlds_;
    const LanePlan& plan = attachment ? no_plan_ : plans_[block.place.section];
    ChunkHeader header{.type = attachment ? ChunkType::attachment : ChunkType::block,
                             .codec = settings_.codec,
                             .flags = block.hinted ? chunk_flag::hinted : std::uint16_t{0},
                             .section = block.place.section};
    if (!attachment && ranks_.enabled()) header.flags |= rank(block);
    if (block.size() > chunk_bytes) return put_in_parts(header, block, plan);
    return submit(header, block.size(), false, [&](WriteJob& job) {
      job.plan = &plan;
      job.block.place = block.place;
      job.block.lanes = std::exchange(block.lanes, {});
      if (idle_lanes_.empty()) return;
      block.lanes = std::move(idle_lanes_.back());
      idle_lanes_.pop_back();
    });
  }

  Result<void> finish() override {
    ECSNAP_TRY(drain());
    ECSNAP_TRY(write_spares());
    if (parity_) {
      ECSNAP_TRY(put_parity_and_index());
    } else {
      ECSNAP_TRY(put_table({.type = ChunkType::index, .codec = settings_.codec}, ledger_.index()));
    }
    return put_table({.type = ChunkType::footer}, ledger_.footer());
  }

 private:
  [[nodiscard]] bool has_encodings_of_1_1() const { return settings_.codec != Codec::none && format_ != Format::v1_0; }

  // Gives the block's flags. The live order comes before any pool, so no worker reads the ranks while they change.
  std::uint16_t rank(Block& block) {
    if (block.place.section == section::live) {
      ranks_.add_live(block.owners().view());
      return chunk_flag::kept;
    }
    return block.place.section >= section::first_pool && ranks_.pay_for(block.owners().view()) ? chunk_flag::ranked : 0;
  }

  // The parity covers the index, which lists the parity. So the index is made first, and written after it.
  Result<void> put_parity_and_index() {
    Ledger ahead = ledger_;
    ahead.add_chunk({.type = ChunkType::parity}, {}, 0);
    Copies index;
    WriteJob& job = jobs_[0];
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

    const std::uint64_t start = ledger_.offset() + header_size;
    const std::size_t size = stripe_size(start + chunks * header_size + index.payloads.size() + footer_size);
    Cursor payloads(index.payloads);
    for (std::uint64_t offset = start + size; const ChunkHeader& header : index.headers) {
      parity_->add(offset, encode_chunk_header(header, offset));
      parity_->add(offset + header_size, payloads.take(padded(header.stored_size)));
      offset += header_size + padded(header.stored_size);
    }
    const Bytes stripe = parity_->fold(size, start);
    parity_.reset();
    write_header(parity_header(stripe), 0);
    write(stripe);
    return write_copies(index, 0);
  }

  Packer& packer(std::size_t worker) {
    std::optional<Packer>& own = packers_[worker];
    return own ? *own : own.emplace(settings_.codec, settings_.level, format_, ranks_);
  }

  void work(std::size_t slot, std::size_t worker) noexcept {
    WriteJob& job = jobs_[slot];
    job.outcome = guarded([&] { return packer(worker).pack(job); });
    if (!job.turn) return;
    std::byte* to = placement_.take_turn(*job.turn, job.outcome ? header_size + padded(job.header.stored_size) : 0);
    if (!job.outcome) return;
    to += header_size;
    job.each_piece([&](ByteSpan piece) {
      if (job.streams) {
        copy_streaming(to, piece);
      } else {
        std::ranges::copy(piece, to);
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
    if (continued) header.flags |= chunk_flag::continued;
    ECSNAP_TRY_VALUE(turn, claim_place(size));
    WriteJob& job = jobs_[pipeline_.next_slot()];
    job.turn = turn;
    job.streams = ledger_.offset() > cacheable_bytes;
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
    WriteJob& job = jobs_[pipeline_.take()];
    ECSNAP_TRY(Result<void>(job.outcome));
    write_header(job.header, job.header.has_rows() ? job.block.place.rows : 0);
    if (job.turn) {
      BackendAccess::advance(out_, padded(job.header.stored_size));
    } else {
      job.each_piece([&](ByteSpan piece) { write(piece); });
    }
    if (job.header.stored_twice()) spares_.add(job);
    if (job.header.kept()) live_order_.add(job);
    if (job.header.ranked()) spares_.take(live_order_);
    if (job.header.has_rows() && idle_lanes_.size() < jobs_.size())
      idle_lanes_.push_back(std::exchange(job.block.lanes, {}));
    return status();
  }

  Result<void> write_spares() {
    ECSNAP_TRY(budget_.charge(Cost::decoded_bytes, spares_.headers.size() * decoded_cost::chunk));
    return write_copies(spares_, chunk_flag::spare);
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
    if (parity_) parity_->add(std::exchange(summed_, summed_ + bytes.size()), bytes);
    out_.write_bytes(bytes);
  }

  void write_header(const ChunkHeader& header, std::uint32_t rows) {
    const HeaderBytes bytes = encode_chunk_header(header, ledger_.offset());
    ledger_.add_chunk(header, bytes, rows);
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
  Ledger ledger_;
  Placement placement_;
  bool places_ = true;  // Until the backend turns out to have no window.
  std::vector<LanePlan> plans_;
  LanePlan no_plan_;
  Copies spares_;
  Copies live_order_;  // It joins the spares once a block has ranks.
  OwnerRanks ranks_;
  std::optional<ParitySum> parity_;
  std::uint64_t summed_ = 0;
  // The last to come back is used first, so that few pages are touched while the workers keep up.
  std::vector<decltype(Block::lanes)> idle_lanes_;
  std::vector<WriteJob> jobs_;
  std::vector<std::optional<Packer>> packers_;
  Pipeline pipeline_;
};

}  // namespace

Result<void> check_settings(const WriterSettings& settings) {
  if (settings.codec > Codec::zstd) return fail(ErrorCode::invalid_argument, "there is no such codec");
  if (settings.codec == Codec::zstd && (settings.level < 1 || settings.level > 22)) {
    return fail(ErrorCode::invalid_argument, "the zstd level is ", settings.level, "; it must be from 1 to 22");
  }
  return {};
}

std::unique_ptr<IBlockSink> make_archive_writer(ISnapshotBackend& out, const WriterSettings& settings, Budget& budget) {
  return std::make_unique<ArchiveWriter>(out, settings, budget);
}

}  // namespace ecsnap::detail
