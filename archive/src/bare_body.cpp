#include "ecsnap/archive/detail/bare_body.hpp"

#include <algorithm>
#include <limits>

#include "column.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t rows_in_batch = 32'768;
// The filters' own bytes would outweigh what they save on fewer.
constexpr std::size_t fewest_filtered = 48;

template <class U>
void put_column(std::span<const U> values, ColumnStyle style, Body& out, ColumnScratch& scratch) {
  if (values.size() >= fewest_filtered) return void(encode_best_column(values, style, Codec::zstd, out, scratch));
  for (const U value : values) {
    if (style == ColumnStyle::floats) {
      put(out.bytes, value);
    } else {
      put_varint(out.bytes, value);
    }
  }
}

template <class U>
void take_column(Cursor& in, std::span<U> values, ColumnStyle style, ColumnScratch& scratch) {
  if (values.size() >= fewest_filtered) return decode_column(in, values, scratch);
  for (U& value : values)
    value = style == ColumnStyle::floats ? in.get<U>() : static_cast<U>(in.varint(std::numeric_limits<U>::max()));
}

}  // namespace

struct BareWriter::Parts {
  Body body;
  Bytes column;
  ColumnScratch scratch;
  Compressor compressor{Codec::zstd, ZSTD_CLEVEL_DEFAULT};
};

BareWriter::BareWriter() : parts_(std::make_unique<Parts>()) { parts_->scratch.more_filters = true; }
BareWriter::~BareWriter() = default;

Bytes& BareWriter::bytes() noexcept { return parts_->body.bytes; }
void BareWriter::cut() { parts_->body.cut(); }

void BareWriter::put_rows(ByteSpan rows, std::span<const Column> columns) {
  Body& body = parts_->body;
  const std::size_t stride = stride_of(columns);
  while (!rows.empty()) {
    const std::size_t count = std::min(rows.size() / stride, rows_in_batch);
    if (count >= fewest_filtered) body.cut();
    const std::size_t mask = body.bytes.size();
    body.bytes.extend_zeroed((columns.size() + 7) / 8);
    const std::byte* first = rows.data();
    for (std::size_t i = 0; i < columns.size(); first += columns[i++].width) {
      with_width(columns[i].width, [&]<class U>(U any) {
        U* const values = numbers_in<U>(parts_->column, count);
        for (std::size_t row = 0; row < count; ++row) any |= values[row] = load<U>(first + row * stride);
        if (any == 0) return;
        body.bytes[mask + i / 8] |= std::byte{1} << i % 8;
        put_column<U>({values, count}, columns[i].style, body, parts_->scratch);
      });
    }
    rows = rows.subspan(count * stride);
  }
}

Result<void> BareWriter::finish(Bytes& out) {
  const ScopeExit start_again([&] { parts_->body.clear(); });
  put_varint(out, parts_->body.bytes.size());
  return parts_->compressor.compress(parts_->body, out);
}

struct BareReader::Parts {
  Bytes body;
  Bytes column;
  ColumnScratch scratch;
};

BareReader::BareReader() : parts_(std::make_unique<Parts>()) { parts_->scratch.more_filters = true; }
BareReader::~BareReader() = default;

Result<void> BareReader::open(ByteSpan stored, Budget& budget) {
  Cursor head(stored);
  const auto size = static_cast<std::size_t>(head.varint(SIZE_MAX));
  ECSNAP_TRY(budget.charge(Cost::memory_bytes, size));
  const ByteSpan segments = head.take(head.left());
  if (!head.ok() || !Decompressor().decompress(Codec::zstd, segments, size, parts_->body) ||
      parts_->body.size() != size) {
    return fail(ErrorCode::corrupt, "its zstd data is malformed");
  }
  in = Cursor(parts_->body);
  return {};
}

void BareReader::take_rows(std::span<std::byte> rows, std::span<const Column> columns) {
  const std::size_t stride = stride_of(columns);
  while (!rows.empty()) {
    const std::size_t count = std::min(rows.size() / stride, rows_in_batch);
    const ByteSpan mask = in.take((columns.size() + 7) / 8);
    std::byte* first = rows.data();
    for (std::size_t i = 0; i < columns.size() && in.ok(); first += columns[i++].width) {
      with_width(columns[i].width, [&]<class U>(U) {
        U* const values = numbers_in<U>(parts_->column, count);
        if ((mask[i / 8] >> i % 8 & std::byte{1}) == std::byte{0}) {
          std::fill_n(values, count, U{0});
        } else {
          take_column<U>(in, {values, count}, columns[i].style, parts_->scratch);
        }
        for (std::size_t row = 0; row < count; ++row) store(first + row * stride, values[row]);
      });
    }
    if (!in.ok()) return;
    rows = rows.subspan(count * stride);
  }
}

}  // namespace ecsnap::detail
