// The frame of a delta, and the choice between edits and a whole snapshot.
#include "ecsnap/snapshots/delta.hpp"

#include <cinttypes>
#include <cstdio>

#include "delta_parts.hpp"
#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/archive/detail/signatures.hpp"
#include "ecsnap/backends/memory_backend.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "snapshots/sources.hpp"
#include "snapshots/writing.hpp"

namespace ecsnap {
namespace detail {

enum class DeltaForm : std::uint8_t { nothing, edits, whole };

namespace {

std::string id_text(std::uint64_t id) {
  std::array<char, 17> digits{};
  (void)std::snprintf(digits.data(), digits.size(), "%016" PRIx64, id);
  return digits.data();
}

/// Estimates the size of a compressed save from the first rows of each section.
class SaveEstimate {
 public:
  Result<double> of(const SnapshotData& data) {
    ECSNAP_TRY_VALUE(worlds, rows_of(data));
    for (const WorldRows& world : worlds) {
      for (const SectionRows& rows : world.sections) {
        ECSNAP_TRY(add(rows.owners, owner_column));
        ECSNAP_TRY(add(rows.fixed, fixed_columns(rows)));
        // The layouts for keyed values do several times better than the codec alone.
        for (const Rope* lane : {&rows.shape, &rows.side}) ECSNAP_TRY(add(*lane, {}, rows.numbered ? 0.25 : 0.75));
      }
    }
    return size_;
  }

 private:
  Result<void> add(const Rope& lane, std::span<const Column> columns, double share = 1) {
    if (lane.size() == 0) return {};
    const ByteSpan first = lane.from(0);
    const ByteSpan sample = first.first(std::min(first.size(), 1024 * (columns.empty() ? 8 : stride_of(columns))));
    if (columns.empty()) {
      out_.bytes().append(sample);
    } else {
      out_.put_rows(sample, columns);
    }
    stored_.clear();
    ECSNAP_TRY(out_.finish(stored_));
    size_ += share * static_cast<double>(stored_.size()) * static_cast<double>(lane.size()) /
             static_cast<double>(sample.size());
    return {};
  }

  BareWriter out_;
  Bytes stored_;
  double size_ = 0;
};

// Between unrelated worlds edits are larger than a save. Trying one takes longer than finding them, so it is done only
// where they come near its likely size.
Result<DeltaForm> write_smaller_form(const SnapshotData& before, const SnapshotData& after, const Limits& limits,
                                     Bytes& out) {
  ECSNAP_TRY_VALUE(changes_much, write_edits(before, after, limits, out));
  constexpr std::size_t smallest_save = 352;
  if (!changes_much || out.size() <= smallest_save) return DeltaForm::edits;
  ECSNAP_TRY_VALUE(estimate, SaveEstimate().of(after));
  if (static_cast<double>(out.size()) < 0.6 * estimate) return DeltaForm::edits;
  MemoryBackend file;
  ECSNAP_TRY(write_snapshot_as_it_is(after, file, false, no_limits));
  if (out.size() <= file.bytes().size()) return DeltaForm::edits;
  out.assign(file.bytes());
  return DeltaForm::whole;
}

}  // namespace
}  // namespace detail

struct Delta::Data {
  detail::Bytes bytes;
  Limits limits;
  detail::DeltaForm form = {};
  std::uint64_t base = 0;
  std::uint64_t result = 0;
  std::size_t payload_size = 0;

  [[nodiscard]] detail::ByteSpan payload() const noexcept {
    return detail::ByteSpan(bytes).last(payload_size + 8).first(payload_size);
  }
};

Result<Delta> Delta::between(const Snapshot& before, const Snapshot& after, const Limits& limits) noexcept {
  return detail::guarded([&]() -> Result<Delta> {
    const Result<std::uint64_t> base = state_id(before, limits);
    if (!base) return failure(base.error().within("the first snapshot"));
    const Result<std::uint64_t> result = state_id(after, limits);
    if (!result) return failure(result.error().within("the second snapshot"));
    detail::Bytes payload;
    ECSNAP_TRY_VALUE(form, *base == *result ? detail::DeltaForm::nothing
                                            : detail::write_smaller_form(detail::data_of(before),
                                                                         detail::data_of(after), limits, payload));
    auto data = std::make_shared<Data>(Data{{}, limits, form, *base, *result, payload.size()});
    detail::Bytes& out = data->bytes;
    out.reserve(payload.size() + 40);
    out.append(detail::bytes_of(detail::delta_signature.bytes));
    put(out, form);
    put(out, *base);
    put(out, *result);
    put_sized(out, payload);
    put(out, checksum(out));
    return Delta(std::move(data));
  });
}

Result<Delta> Delta::read(std::span<const std::byte> bytes, const Limits& limits) noexcept {
  using detail::fail;
  return detail::guarded([&]() -> Result<Delta> {
    ECSNAP_TRY(detail::check_signature(detail::text_of(bytes), detail::delta_signature));
    ECSNAP_TRY(detail::Budget(limits).charge(detail::Cost::memory_bytes, bytes.size()));
    detail::Cursor in(bytes);
    in.take(detail::delta_signature.bytes.size());
    Data data{
        {}, limits, in.get<detail::DeltaForm>(), in.get<std::uint64_t>(), in.get<std::uint64_t>(), in.sized().size()};
    const auto sum = in.get<std::uint64_t>();
    if (!in.ok()) return fail(ErrorCode::truncated, "the delta is cut off after ", bytes.size(), " bytes");
    if (sum != detail::checksum(bytes.first(bytes.size() - in.left() - 8)))
      return fail(ErrorCode::corrupt, "the delta fails its checksum");
    if (!in.finished()) return fail(ErrorCode::corrupt, in.left(), " more bytes follow the end of the delta");
    if (data.form > detail::DeltaForm::whole)
      return fail(ErrorCode::newer, "it needs a newer ecsnap: the delta has form ", static_cast<int>(data.form));
    if (data.form == detail::DeltaForm::nothing && (data.base != data.result || data.payload_size != 0))
      return fail(ErrorCode::corrupt, "the delta has no edits, and yet is not empty");
    data.bytes.assign(bytes);
    return Delta(std::make_shared<Data>(std::move(data)));
  });
}

Result<Snapshot> Delta::patch(const Snapshot& before) const noexcept {
  using detail::fail;
  return detail::guarded([&]() -> Result<Snapshot> {
    const detail::SnapshotData& base = detail::data_of(before);
    if (base.catalogs.empty()) return fail(ErrorCode::wrong_base, "the snapshot to patch holds no world");
    ECSNAP_TRY_VALUE(id, state_id(before, data_->limits));
    if (id != base_id()) {
      return fail(ErrorCode::wrong_base, "the delta is from state ", detail::id_text(base_id()),
                  ", and the snapshot has state ", detail::id_text(id),
                  id == result_id() ? ", which is the delta's result" : "");
    }
    if (data_->form == detail::DeltaForm::nothing) return before;
    const auto after = std::make_shared<detail::SnapshotData>();
    const Result<void> made = data_->form == detail::DeltaForm::edits
                                  ? apply_edits(base, data_->payload(), data_->limits, *after)
                                  : read_snapshot_in(data_->payload(), data_->limits, *after);
    const Result<std::uint64_t> made_id = made.and_then([&] { return state_id(Snapshot(after), data_->limits); });
    if (!made_id) return failure(made_id.error().within("the delta"));
    if (*made_id != result_id()) return fail(ErrorCode::corrupt, "the delta does not give the state that it names");
    after->partial_sources = base.partial_sources;
    return Snapshot(after);
  });
}

std::span<const std::byte> Delta::bytes() const noexcept { return data_->bytes; }
std::uint64_t Delta::base_id() const noexcept { return data_->base; }
std::uint64_t Delta::result_id() const noexcept { return data_->result; }

}  // namespace ecsnap
