// The parity shows what the damage is, but its place only modulo the size of the stripe. The first checksum that fails
// shows roughly where it is, and then tells the right place from the others.
#include "ecsnap/archive/detail/repair.hpp"

#include <algorithm>
#include <optional>

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "parity.hpp"
#include "scan.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t footer_chunk_size = header_size + footer_size;

struct ByteRun {
  std::size_t start = 0;
  std::size_t size = 0;

  [[nodiscard]] std::size_t end() const noexcept { return start + size; }
  [[nodiscard]] ByteSpan in(ByteSpan file) const noexcept { return file.subspan(start, size); }
};

std::optional<ChunkHeader> header_at(ByteSpan file, std::size_t offset) {
  if (offset + header_size > file.size() || !sealed(file.subspan(offset), offset)) return {};
  const Result<ChunkHeader> header = decode_chunk_header(header_bytes_at(file, offset), offset);
  return header ? std::optional(*header) : std::nullopt;
}

// A burst is shorter than the stripe, so it leaves either the footer or every header up to the stripe.
std::optional<ByteRun> find_stripe(ByteSpan file) {
  std::size_t size = smallest_stripe;
  while (size < file.size() && stripe_size(file.size() - size) > size) size *= 2;
  if (file.size() < 3 * header_size + size + footer_chunk_size) return {};
  const std::size_t footer = file.size() - footer_chunk_size;
  const std::optional<ChunkHeader> last = header_at(file, footer);
  if (last && last->payload_checksum == checksum(file.last(footer_size))) {
    const auto index = static_cast<std::size_t>(index_offset_in(file.last(footer_size), footer).value_or(0));
    return index < 2 * header_size + size ? std::nullopt : std::optional(ByteRun{index - size, size});
  }
  for (std::size_t offset = header_size; const std::optional<ChunkHeader> header = header_at(file, offset);) {
    offset += header_size;
    if (header->type == ChunkType::parity && offset + size <= footer) return ByteRun{offset, size};
    offset += padded(header->stored_size);
  }
  return {};
}

// The shortest run that has every byte of the sum that is not 0. It may go round the end. A longer one than half is
// still tried, since only the checksums decide.
std::optional<ByteRun> find_burst(ByteSpan sum) {
  constexpr std::size_t fewest_zeros = 8;
  ByteRun zeros;
  for (std::size_t i = 0, start = 0; i < 2 * sum.size(); ++i) {
    if (sum[i % sum.size()] != std::byte{0}) start = i + 1;
    if (i + 1 - start > zeros.size) zeros = {start, i + 1 - start};
  }
  if (zeros.size < fewest_zeros) return {};
  return ByteRun{zeros.end() % sum.size(), sum.size() - std::min(zeros.size, sum.size())};
}

class Repair {
 public:
  Repair(std::span<std::byte> file, ByteRun stripe, ByteSpan sum)
      : file_(file), stripe_(stripe), sum_(sum), footer_(file.size() - footer_chunk_size) {}

  bool run(ByteRun burst) {
    std::optional<Guarded> damaged = first_changed_header();
    if (!damaged) damaged = first_damage();
    if (damaged && !undo(burst, *damaged)) return false;
    // All else is whole, so the stripe is what differs.
    if (!damaged) toggle({stripe_.start, stripe_.size});
    if (damaged && first_damage()) return false;

    const std::size_t offset = stripe_.start - header_size;
    const bool header_was_whole = put(offset, encode_chunk_header(parity_header(stripe_.in(file_)), offset));
    const bool footer_was_whole = put_footer();
    // One of them has to vouch for a stripe that was made anew, or the chunks might be those of two saves.
    if (!damaged && burst.size != 0) return header_was_whole || footer_was_whole;
    return damaged || !header_was_whole || !footer_was_whole;
  }

 private:
  /// Bytes that one checksum covers: a header, or else a payload.
  struct Guarded {
    ByteRun bytes;
    std::optional<std::uint64_t> payload_checksum = {};
  };

  [[nodiscard]] bool holds(const Guarded& part) const {
    const ByteSpan bytes = part.bytes.in(file_);
    return part.payload_checksum ? checksum(bytes) == *part.payload_checksum : sealed(bytes, part.bytes.start);
  }

  // The start of another save has right checksums of its own. Then only the parity shows that a header was another.
  [[nodiscard]] std::optional<Guarded> first_changed_header() const {
    for (std::size_t offset = 0; offset + 2 * header_size <= stripe_.start;) {
      const HeaderBytes present = header_bytes_at(file_, offset);
      HeaderBytes before = present;
      for (std::size_t i = 0; i < header_size; ++i) before[i] ^= sum_[(offset + i) % sum_.size()];
      if (before != present && sealed(before, offset)) return Guarded{{offset, header_size}};
      const std::optional<ChunkHeader> header = offset == 0 ? ChunkHeader() : header_at(file_, offset);
      if (!header) break;
      offset += header_size + padded(header->stored_size);
    }
    return {};
  }

  // It passes over the parity's chunk and the footer, which follow from the rest.
  [[nodiscard]] std::optional<Guarded> first_damage() const {
    if (!sealed(file_, 0)) return Guarded{{0, header_size}};
    const std::size_t parity = stripe_.start - header_size;
    for (const auto& [first, end] : {std::pair(header_size, parity), std::pair(stripe_.end(), footer_)}) {
      for (std::size_t offset = first; offset != end;) {
        const std::optional<ChunkHeader> header = header_at(file_, offset);
        if (!header || offset + header_size + padded(header->stored_size) > end) return Guarded{{offset, header_size}};
        const Guarded payload{{offset + header_size, padded(header->stored_size)}, header->payload_checksum};
        if (!holds(payload)) return payload;
        offset = payload.bytes.end();
      }
    }
    return {};
  }

  bool undo(ByteRun burst, const Guarded& damaged) {
    for (; burst.size != 0 && burst.start < damaged.bytes.end(); burst.start += sum_.size()) {
      if (burst.end() <= damaged.bytes.start || burst.end() > footer_) continue;
      toggle(burst);
      if (holds(damaged)) return true;
      toggle(burst);
    }
    return false;
  }

  void toggle(ByteRun bytes) {
    for (std::size_t i = bytes.start; i < bytes.end(); ++i) file_[i] ^= sum_[i % sum_.size()];
  }

  // Says whether the file had these bytes already.
  bool put(std::size_t offset, ByteSpan bytes) {
    const bool same = std::ranges::equal(bytes, file_.subspan(offset, bytes.size()));
    std::ranges::copy(bytes, &file_[offset]);
    return same;
  }

  bool put_footer() {
    Ledger ledger;
    ledger.add_file_header(header_bytes_at(file_, 0));
    while (ledger.offset() < footer_) {
      const auto offset = static_cast<std::size_t>(ledger.offset());
      ledger.add_chunk(header_at(file_, offset).value_or(ChunkHeader()), header_bytes_at(file_, offset), 0);
    }
    const Bytes payload = ledger.footer();
    const ChunkHeader header{ChunkType::footer, Codec::none, 0, 0, footer_size, footer_size, checksum(payload)};
    const bool same_header = put(footer_, encode_chunk_header(header, footer_));
    return put(footer_ + header_size, payload) && same_header;
  }

  std::span<std::byte> file_;
  ByteRun stripe_;
  ByteSpan sum_;
  std::size_t footer_;
};

}  // namespace

bool may_have_parity(ByteSpan first, ByteSpan last, std::uint64_t size) noexcept {
  const HeaderBytes own = encode_file_header();
  const ByteSpan signature = ByteSpan(own).first(signature_size);
  return size % chunk_alignment == 0 && (std::ranges::equal(first, signature) || std::ranges::equal(last, signature));
}

std::size_t first_snapshot_size(ByteSpan bytes) noexcept {
  for (std::size_t offset = header_size; offset + footer_chunk_size <= bytes.size(); offset += chunk_alignment) {
    if (load<ChunkType>(&bytes[offset]) != ChunkType::footer) continue;
    // A footer that is cut short may have the start of another snapshot in its place.
    const std::optional<ChunkHeader> header = header_at(bytes, offset);
    if (header && header->payload_checksum == checksum(bytes.subspan(offset + header_size, footer_size)))
      return offset + footer_chunk_size;
  }
  return bytes.size();
}

Result<bool> repair(ByteSpan file, Budget& budget, Bytes& whole) {
  const std::optional<ByteRun> stripe = find_stripe(file);
  if (!stripe) return false;
  ParitySum sums(stripe->size);
  sums.add(0, file.first(stripe->start - header_size));
  sums.add(stripe->start, file.first(file.size() - footer_chunk_size).subspan(stripe->start));
  const Bytes sum = sums.fold(stripe->size, 0);
  const std::optional<ByteRun> burst = find_burst(sum);
  // A file that never had parity gets here too, and its sum is noise, or else its headers do not lead to the stripe.
  if (!burst) return false;
  ECSNAP_TRY(budget.charge(Cost::memory_bytes, file.size()));
  whole.assign(file);
  return Repair(whole, *stripe, sum).run(*burst);
}

}  // namespace ecsnap::detail
