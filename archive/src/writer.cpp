#include <algorithm>
#include <optional>

#include "chunk.hpp"
#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "lanes.hpp"
#include "pipeline.hpp"
#include "placement.hpp"
#include "tables.hpp"

namespace ecsnap::detail {
namespace {

// A record larger than this is split over chunks.
constexpr std::size_t chunk_bytes = std::size_t{768} << 10;
// Spare copies go last, far from their originals, unless holding them back takes more memory than this.
constexpr std::size_t most_spare_bytes = std::size_t{2} << 20;

/// One chunk on its way out. The payload is `payload.bytes` with the inserts in their places.
struct WriteJob {
  ChunkHeader header;
  Block block;
  const LanePlan* plan = nullptr;
  ByteSpan table;
  Body payload;
  std::vector<Insert> inserts;
  Result<void> outcome;
  std::optional<std::size_t> turn;  ///< Set where its worker copies it into the backend.
  bool streams = false;

  template <class Visit>
  void each_piece(Visit visit) const {
    std::size_t done = 0;
    for (const Insert& insert : inserts) {
      visit(ByteSpan(payload.bytes).subspan(done, insert.offset - done));
      visit(insert.bytes);
      done = insert.offset;
    }
    visit(ByteSpan(payload.bytes).subspan(done));
  }
};

/// What one thread needs to turn jobs into payloads.
class Packer {
 public:
  explicit Packer(const WriterSettings& settings) : compressor_(settings.codec, settings.level) {}

  Result<void> pack(WriteJob& job) {
    ChunkHeader& header = job.header;
    job.payload.clear();
    job.inserts.clear();
    body_.clear();
    Body& body = header.codec == Codec::none ? job.payload : body_;
    if (header.has_rows()) {
      const BlockPlace& place = job.block.place;
      for (const std::uint32_t number : {place.world, place.first_row, place.rows})
        put_varint(job.payload.bytes, number);
      if (header.codec != Codec::none) job.block.fixed().join();
      lanes_.encode(job.block, *job.plan, header.codec, body, job.inserts);
    } else {
      body.bytes.append(job.table);
    }
    if (header.codec != Codec::none) ECSNAP_TRY(compressor_.compress(body_, job.payload.bytes));

    std::size_t size = 0;
    job.each_piece([&](ByteSpan piece) { size += piece.size(); });
    header.stored_size = static_cast<std::uint32_t>(size);
    job.payload.bytes.extend_zeroed(padded(size) - size);
    checksummer_.reset();
    const Insert* next = job.inserts.data();
    job.each_piece([&](ByteSpan piece) {
      // The processor's own prefetching starts afresh, and slowly, with each page of memory.
      if (next != job.inserts.data() + job.inserts.size() && next->bytes.data() == piece.data() &&
          ++next != job.inserts.data() + job.inserts.size()) {
        for (std::size_t at = 0; at < std::min<std::size_t>(next->bytes.size(), 512); at += 64)
          prefetch(&next->bytes[at]);
      }
      checksummer_.add(piece);
    });
    header.payload_checksum = checksummer_.value();
    return {};
  }

 private:
  LaneCoder lanes_;
  Compressor compressor_;
  Checksummer checksummer_;
  Body body_;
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
    ledger_.add_file_header(header);
    out_.write_bytes(header);
    return put_table({.type = ChunkType::manifest}, table);
  }

  Result<void> begin_world(const Catalog& catalog) override {
    ECSNAP_TRY_VALUE(table, encode_catalog(catalog, budget_));
    ECSNAP_TRY(put_table({.type = ChunkType::catalog, .codec = settings_.codec, .section = catalog.world}, table));
    plans_.clear();
    for (std::uint32_t i = 0; i < section::first_pool + catalog.pools.size(); ++i) {
      plans_.push_back(LanePlan::of(catalog, i));
    }
    return {};
  }

  bool takes_pieces() const override { return true; }

  Result<void> put(Block& block) override {
    if (spare_payloads_.size() > most_spare_bytes) {
      ECSNAP_TRY(drain());
      ECSNAP_TRY(write_spares());
    }
    const bool attachment = block.place.world == worlds_;
    const LanePlan& plan = attachment ? no_plan_ : plans_[block.place.section];
    const ChunkHeader header{.type = attachment ? ChunkType::attachment : ChunkType::block,
                             .codec = settings_.codec,
                             .flags = block.hinted ? chunk_flag::hinted : std::uint16_t{0},
                             .section = block.place.section};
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
    ECSNAP_TRY(put_table({.type = ChunkType::index, .codec = settings_.codec}, ledger_.index()));
    return put_table({.type = ChunkType::footer}, ledger_.footer());
  }

 private:
  void work(std::size_t slot, std::size_t worker) noexcept {
    WriteJob& job = jobs_[slot];
    job.outcome = guarded([&] {
      std::optional<Packer>& packer = packers_[worker];
      return (packer ? *packer : packer.emplace(settings_)).pack(job);
    });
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

  Result<void> put_in_parts(const ChunkHeader& header, Block& block, const LanePlan& plan) {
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
      job.each_piece([&](ByteSpan piece) { out_.write_bytes(piece); });
    }
    if (job.header.stored_twice()) {
      spare_headers_.push_back(job.header);
      job.each_piece([&](ByteSpan piece) { spare_payloads_.append(piece); });
    }
    if (job.header.has_rows() && idle_lanes_.size() < jobs_.size())
      idle_lanes_.push_back(std::exchange(job.block.lanes, {}));
    return status();
  }

  Result<void> write_spares() {
    Cursor payloads(spare_payloads_);
    for (ChunkHeader header : spare_headers_) {
      ECSNAP_TRY(budget_.charge(Cost::decoded_bytes, decoded_cost::chunk));
      header.flags |= chunk_flag::spare;
      write_header(header, 0);
      out_.write_bytes(payloads.take(padded(header.stored_size)));
    }
    spare_headers_.clear();
    spare_payloads_.clear();
    return status();
  }

  void write_header(const ChunkHeader& header, std::uint32_t rows) {
    const HeaderBytes bytes = encode_chunk_header(header, ledger_.offset());
    ledger_.add_chunk(header, bytes, rows);
    out_.write_bytes(bytes);
  }

  Result<void> status() const {
    if (const auto& error = out_.error()) return failure(*error);
    return {};
  }

  ISnapshotBackend& out_;
  WriterSettings settings_;
  Budget& budget_;
  std::size_t worlds_ = 0;
  Ledger ledger_;
  Placement placement_;
  bool places_ = true;  // Until the backend turns out to have no window.
  std::vector<LanePlan> plans_;
  LanePlan no_plan_;
  std::vector<ChunkHeader> spare_headers_;
  Bytes spare_payloads_;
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
