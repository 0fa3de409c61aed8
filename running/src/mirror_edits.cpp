#include "mirror_edits.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "snapshots/runs.hpp"

namespace ecsnap::detail {
namespace {

enum class RowEdit : std::uint8_t { none, removed, whole, edited };
constexpr std::size_t widest_columns = 256;

std::uint64_t number_at(const std::byte* at, std::size_t width) noexcept {
  std::array<std::byte, 8> wide{};
  std::memcpy(wide.data(), at, width);
  return load<std::uint64_t>(wide.data());
}

void put_whole(ByteSpan row, const RowForm& form, Bytes& out) {
  out.append(row.first(form.stride));
  if (form.has_rest) put_sized(out, row.subspan(form.stride));
}

// As in a delta, a number is stored as the step from the bits of the old one.
void put_edited(ByteSpan before, ByteSpan after, const RowForm& form, Bytes& out) {
  const std::size_t mask = out.size();
  out.extend_zeroed((form.columns.size() + 7) / 8);
  for (std::size_t i = 0, offset = 0; i < form.columns.size(); offset += form.columns[i++].width) {
    const std::size_t width = form.columns[i].width;
    const std::size_t spare_bits = 64 - 8 * width;
    const std::uint64_t step = (number_at(&after[offset], width) - number_at(&before[offset], width)) << spare_bits;
    if (step == 0) continue;
    out[mask + i / 8] |= std::byte{1} << i % 8;
    put_varint(out, zigzag(static_cast<std::int64_t>(step) >> spare_bits));
  }
  if (!form.has_rest) return;
  ByteEdit edit;
  edit.add(before.subspan(form.stride), 0, after.subspan(form.stride));
  put_varint(out, edit.runs.all.size());
  Cursor fresh(edit.fresh);
  for (const Run& run : edit.runs.all) {
    put_sized(out, fresh.take(run.fresh));
    put_varint(out, run.copied);
    if (run.copied != 0) put_varint(out, run.source);
  }
}

Result<void> take_edited(Cursor& in, ByteSpan before, const RowForm& form, Budget& budget, Bytes& out) {
  const ByteSpan mask = in.take((form.columns.size() + 7) / 8);
  if (!in.ok() || before.size() < form.stride) return malformed_packet();
  for (std::size_t i = 0, offset = 0; i < form.columns.size(); offset += form.columns[i++].width) {
    const bool changed = (mask[i / 8] >> i % 8 & std::byte{1}) != std::byte{0};
    const auto step = static_cast<std::uint64_t>(changed ? unzigzag(in.varint()) : 0);
    std::array<std::byte, 8> wide{};
    store(wide.data(), number_at(&before[offset], form.columns[i].width) + step);
    out.append(ByteSpan(wide).first(form.columns[i].width));
  }
  const ByteSpan rest = before.subspan(form.stride);
  for (std::size_t runs = form.has_rest ? in.count() : 0; runs != 0 && in.ok(); --runs) {
    out.append(in.sized());
    const auto copied = static_cast<std::size_t>(in.varint(rest.size()));
    ECSNAP_TRY(budget.charge(Cost::decoded_bytes, copied));
    if (copied != 0) out.append(rest.subspan(static_cast<std::size_t>(in.varint(rest.size() - copied)), copied));
  }
  return {};
}

}  // namespace

void append_row(std::string& rows, std::uint32_t pool, ByteSpan bytes) {
  std::array<char, 20> head{};
  std::size_t size = 0;
  for (std::uint64_t number : {std::uint64_t{pool}, std::uint64_t{bytes.size()}}) {
    for (; number >= 0x80; number >>= 7) head[size++] = static_cast<char>((number & 0x7F) | 0x80);
    head[size++] = static_cast<char>(number);
  }
  rows.append(head.data(), size);
  rows += text_of(bytes);
}

std::vector<MirrorRow> split_rows(std::string_view rows) {
  std::vector<MirrorRow> all;
  all.reserve(8);
  for (Cursor in(bytes_of(rows)); in.left() != 0;) all.push_back({in.varint32(), in.sized()});
  return all;
}

void close_row(ValueWriter& row, const Schema& schema, Bytes& out) {
  Block& block = row.end();
  out.append(block.fixed().view());
  if (!schema.layout().variable) return;
  put_sized(out, block.keys().view());
  put_sized(out, block.shape().view());
  out.append(block.side().view());
}

bool open_row(ByteSpan row, const Schema& schema, Block& block, ValueReader& in) {
  Cursor all(row);
  block.reset({0, 0, 0, 1});
  block.fixed().lend(all.take(schema.layout().fixed_size));
  if (schema.layout().variable) {
    block.keys().lend(all.sized());
    block.shape().lend(all.sized());
  }
  block.side().lend(all.take(all.left()));
  return all.ok() ? in.begin(block, schema.layout().fixed_size) : in.malformed();
}

RowForm::RowForm(const Schema& schema) {
  const std::size_t fixed_size = schema.layout().fixed_size;
  stride = fixed_size <= widest_columns ? fixed_size : 0;
  if (stride != 0) columns = columns_of(schema, 0);
  has_rest = schema.layout().variable || stride != fixed_size;
}

void put_row_edits(std::string_view before, std::string_view after, std::span<const RowForm> forms, Bytes& out) {
  const std::vector<MirrorRow> old_rows = split_rows(before);
  std::optional<std::size_t> last_head;
  const auto put_head = [&](std::uint32_t pool, RowEdit edit) {
    last_head = out.size();
    put_varint(out, 8 * std::uint64_t{pool} + 2 * static_cast<std::uint64_t>(edit));
  };
  auto old = old_rows.begin();
  Bytes edited;
  for (const MirrorRow& row : split_rows(after)) {
    for (; old != old_rows.end() && old->pool < row.pool; ++old) put_head(old->pool, RowEdit::removed);
    const MirrorRow* base = old != old_rows.end() && old->pool == row.pool ? &*old++ : nullptr;
    if (base != nullptr && text_of(base->bytes) == text_of(row.bytes)) continue;
    edited.clear();
    if (base != nullptr) put_edited(base->bytes, row.bytes, forms[row.pool], edited);
    const bool whole = base == nullptr || edited.size() > row.bytes.size();
    put_head(row.pool, whole ? RowEdit::whole : RowEdit::edited);
    if (whole) {
      put_whole(row.bytes, forms[row.pool], out);
    } else {
      out.append(edited);
    }
  }
  for (; old != old_rows.end(); ++old) put_head(old->pool, RowEdit::removed);
  if (!last_head) put_head(0, RowEdit::none);
  out[last_head.value_or(0)] |= std::byte{1};
}

Result<std::string> take_row_edits(Cursor& in, std::string_view before, const FormOf& form_of, Budget& budget) {
  ECSNAP_TRY(budget.charge(Cost::decoded_bytes, before.size()));
  const std::vector<MirrorRow> old_rows = split_rows(before);
  auto old = old_rows.begin();
  std::string rows;
  Bytes row;
  std::uint64_t lowest = 0;
  for (bool last = false; !last;) {
    const std::uint64_t head = in.varint(8 * std::uint64_t{UINT32_MAX});
    const auto pool = static_cast<std::uint32_t>(head / 8);
    const auto edit = static_cast<RowEdit>(head / 2 % 4);
    last = head % 2 != 0;
    if (!in.ok() || pool < std::exchange(lowest, pool + std::uint64_t{1}) || (edit == RowEdit::none && head != 1))
      return malformed_packet();
    if (edit == RowEdit::none) break;
    for (; old != old_rows.end() && old->pool < pool; ++old) append_row(rows, old->pool, old->bytes);
    const MirrorRow* base = old != old_rows.end() && old->pool == pool ? &*old++ : nullptr;
    if (base == nullptr && edit != RowEdit::whole) return malformed_packet();
    if (edit == RowEdit::removed) continue;
    ECSNAP_TRY_VALUE(form, form_of(pool));
    row.clear();
    if (edit == RowEdit::edited) {
      ECSNAP_TRY(take_edited(in, base->bytes, *form, budget, row));
    } else {
      row.append(in.take(form->stride));
      if (form->has_rest) row.append(in.sized());
    }
    append_row(rows, pool, row);
  }
  if (!in.ok()) return malformed_packet();
  for (; old != old_rows.end(); ++old) append_row(rows, old->pool, old->bytes);
  return rows;
}

}  // namespace ecsnap::detail
