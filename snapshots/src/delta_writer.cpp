#include <algorithm>

#include "delta_parts.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "snapshots/world_match.hpp"

namespace ecsnap::detail {
namespace {

template <class U>
U step_between(const std::byte* from, const std::byte* to) noexcept {
  return static_cast<U>(zigzag(static_cast<std::make_signed_t<U>>(load<U>(to) - load<U>(from))));
}

// By how many bits the new numbers of a column are nearer to the old ones than to each other. Empty if they are not
// clearly so, unless they are the old ones. The first of each is at `offset`.
template <class U>
std::optional<std::size_t> gain_of_steps(ByteSpan old_rows, ByteSpan new_rows, std::size_t offset, std::size_t stride) {
  constexpr std::size_t most_probes = 64;
  const std::size_t rows = new_rows.size() / stride;
  std::size_t probes = 0;
  std::size_t from_old = 0;
  std::size_t from_last = 0;
  for (std::size_t row = 1; row < rows; row += rows / most_probes + 1, ++probes) {
    const std::byte* const number = &new_rows[row * stride + offset];
    from_old += static_cast<std::size_t>(std::bit_width(step_between<U>(&old_rows[row * stride + offset], number)));
    from_last += static_cast<std::size_t>(std::bit_width(step_between<U>(number - stride, number)));
  }
  if (from_old != 0 && from_old + probes > from_last) return std::nullopt;
  return (from_last - from_old) / std::max<std::size_t>(probes, 1);
}

// Replaces the new numbers of each column that gains by it with the zigzag of what was added to the old ones. Appends a
// bit for each column, and gives the bits that a row gains.
std::size_t take_steps(ByteSpan old_rows, std::span<std::byte> new_rows, std::span<const Column> columns,
                       Bytes& stepped) {
  const std::size_t stride = stride_of(columns);
  std::size_t gained = 0;
  stepped.extend_zeroed((columns.size() + 7) / 8);
  for (std::size_t i = 0, offset = 0; i < columns.size(); offset += columns[i++].width) {
    with_width(columns[i].width, [=, &stepped, &gained]<class U>(U) {
      const std::optional<std::size_t> gain = gain_of_steps<U>(old_rows, new_rows, offset, stride);
      if (!gain) return;
      gained += *gain;
      stepped[i / 8] |= std::byte{1} << i % 8;
      for (std::size_t at = offset; at < new_rows.size(); at += stride)
        store(&new_rows[at], step_between<U>(&old_rows[at], &new_rows[at]));
    });
  }
  return gained;
}

Bytes joined(const Rope& rope) {
  Bytes all;
  rope.append_to(all, 0, rope.size());
  return all;
}

class EditWriter {
 public:
  Result<void> write(const SnapshotData& before, const SnapshotData& after, const Limits& limits) {
    ECSNAP_TRY_VALUE(old_worlds, rows_of(before));
    ECSNAP_TRY_VALUE(new_worlds, rows_of(after));
    ECSNAP_TRY_VALUE(old_outline, outline_of(before));
    ECSNAP_TRY_VALUE(new_outline, outline_of(after));
    put_change(old_outline, new_outline);
    const auto world_places = places_by_name(before.manifest.worlds);
    for (std::size_t i = 0; i < new_worlds.size(); ++i) {
      const std::string& name = after.manifest.worlds[i].name;
      const auto found = world_places.find(name);
      WorldRows* const base = found == world_places.end() ? nullptr : &old_worlds[found->second];
      ECSNAP_TRY(in_world(put_world(base, new_worlds[i], limits), name, new_worlds.size()));
    }
    ECSNAP_TRY_VALUE(old_bytes, before.attachment_bytes());
    ECSNAP_TRY_VALUE(new_bytes, after.attachment_bytes());
    const auto attachment_places = places_by_name(before.manifest.attachments);
    for (std::size_t i = 0; i < new_bytes.size(); ++i) {
      const auto found = attachment_places.find(after.manifest.attachments[i].name);
      put_change(found == attachment_places.end() ? ByteSpan() : old_bytes[found->second], new_bytes[i]);
    }
    return {};
  }

  BareWriter out;
  bool changes_much = false;

 private:
  Result<void> put_world(WorldRows* before, WorldRows& after, const Limits& limits) {
    WorldMatch match;
    ECSNAP_TRY(match.run(before, after, limits));
    put_varint(out.bytes(), after.catalog->unused);
    // The places of the objects' blocks are always listed.
    if (SectionMatch& objects = match.sections[section::shared]; objects.after->rows != 0) {
      ECSNAP_TRY(match.scan(objects));
      objects.same = false;
    }
    for (const SectionMatch& one : match.sections) {
      const bool has_base = one.before->pool != one.after->pool;
      const Bytes old_holes = holes_of(has_base ? one.before->pool : nullptr);
      const Bytes new_holes = holes_of(one.after->pool);
      const bool holes_differ = text_of(old_holes) != text_of(new_holes);
      const std::uint64_t order = order_of(one);
      put_varint(out.bytes(), 2 * order + (holes_differ ? 1 : 0));
      if (holes_differ) {
        const Rope holes(new_holes);
        put_numbers(match.numbers.match(Rope(old_holes), holes, one.before->rows + old_holes.size() / 4), holes);
      }
      if (order == row_order::own) put_numbers(one.rows, one.after->owners);
      if (order != row_order::same_blocks) put_values(one);
    }
    return {};
  }

  static std::uint64_t order_of(const SectionMatch& one) {
    if (one.same) return row_order::same_blocks;
    if (one.rows.keep_all(one.before->rows)) return row_order::as_base;
    return one.order_of ? row_order::as_section + *one.order_of : row_order::own;
  }

  // The lane is empty where rows have no owners.
  void put_numbers(const Runs& runs, const Rope& numbers) {
    put_runs(out, runs);
    if (numbers.size() != 0) put_fresh_rows(runs, numbers, owner_column);
  }

  void put_fresh_rows(const Runs& runs, const Rope& lane, std::span<const Column> columns) {
    const std::size_t stride = stride_of(columns);
    rows_.clear();
    runs.each([](std::size_t /*first*/, std::size_t /*source*/, std::size_t /*count*/) {},
              [&](std::size_t first, std::size_t count) { lane.append_to(rows_, first * stride, count * stride); });
    out.put_rows(rows_, columns);
  }

  void put_values(const SectionMatch& one) {
    const SectionRows& before = *one.before;
    const SectionRows& after = *one.after;
    note_share(one.rows.all.size() + one.rows.fresh_size, after.rows);
    if (const std::vector<Column> columns = fixed_columns(after); !columns.empty()) {
      put_fresh_rows(one.rows, after.fixed, columns);
      put_differences(one, columns);
    } else if (const std::size_t size = after.fixed_size; size != 0) {
      put_lane(one, [&](const SectionRows& of, std::size_t row) {
        return std::pair(row * size, of.fixed.part(row * size, size));
      });
    }
    if (after.numbered) {
      const auto added = std::span(one.keys.keys()).subspan(one.keys_before);
      put_varint(out.bytes(), added.size());
      for (const std::string_view key : added) put_text(out.bytes(), key);
    }
    if (after.variable) {
      put_lane(one, [](const SectionRows& of, std::size_t row) {
        return std::pair(of.starts[row].shape, of.shape_of(row));
      });
      put_lane(one,
               [](const SectionRows& of, std::size_t row) { return std::pair(of.starts[row].side, of.side_of(row)); });
    } else if (after.number == section::slot_table) {
      put_change(joined(before.side), joined(after.side));
    }
    put_cuts(after);
  }

  void put_differences(const SectionMatch& one, const std::vector<Column>& columns) {
    old_rows_.clear();
    const Buffer<std::uint32_t> changed = one.changed_in_fixed(&old_rows_);
    const std::size_t size = one.after->fixed_size;
    put_varint(out.bytes(), changed.size());
    if (changed.empty()) return;
    Bytes gaps;
    gaps.reserve(4 * changed.size());
    rows_.clear();
    rows_.reserve(old_rows_.size());
    for (std::size_t i = 0, start = 0; i < changed.size(); ++i) {
      put(gaps, i == 0 ? changed[0] : changed[i] - changed[i - 1] - 1);
      if (i + 1 != changed.size() && changed[i + 1] == changed[i] + 1) continue;
      one.after->fixed.append_to(rows_, changed[start] * size, (i + 1 - start) * size);
      start = i + 1;
    }
    out.put_rows(gaps, gap_column);
    Bytes stepped;
    const std::size_t gained_bits = take_steps(old_rows_, rows_, columns, stepped);
    out.bytes().append(stepped);
    out.put_rows(rows_, with_steps(columns, stepped));
    // That pays for naming the rows, however many have changed.
    constexpr std::size_t clear_gain = 4;
    if (gained_bits < clear_gain) note_share(changed.size(), one.after->rows);
  }

  // `part` gives the offset and the bytes of a row in the lane.
  template <class Part>
  void put_lane(const SectionMatch& one, Part part) {
    ByteEdit edit;
    const auto edit_rows = [&](std::size_t first, std::size_t source, std::size_t count) {
      for (std::size_t i = 0; i < count; ++i) {
        const auto [offset, bytes] = part(*one.before, source + i);
        edit.add(bytes, offset, part(*one.after, first + i).second);
      }
    };
    one.rows.each(edit_rows, [&](std::size_t first, std::size_t count) {
      for (std::size_t row = first; row < first + count; ++row) edit.add_fresh(part(*one.after, row).second);
    });
    put_edit(edit);
  }

  void put_change(ByteSpan before, ByteSpan after) {
    ByteEdit edit;
    edit.add(before, 0, after);
    put_edit(edit);
  }

  void put_edit(const ByteEdit& edit) {
    note_share(edit.runs.all.size() + edit.fresh.size(), edit.runs.size);
    put_runs(out, edit.runs);
    out.bytes().append(edit.fresh);
    out.cut();
  }

  void put_cuts(const SectionRows& after) {
    const auto cut_of = [&](const SectionRows::StoredBlock& block) {
      const auto& sizes = block.entry->sizes;
      return after.numbered ? BlockCut{block.entry->place.rows} : BlockCut{block.entry->place.rows, sizes[2], sizes[4]};
    };
    std::size_t listed = after.blocks.size();
    for (BlockCut left; listed != 0 && after.number != section::shared; --listed) {
      const BlockCut cut = cut_of(after.blocks[listed - 1]);
      left = {left.rows + cut.rows, left.shape + cut.shape, left.side + cut.side};
      if (usual_cut(after, left) != cut) break;
    }
    put_varint(out.bytes(), listed);
    for (const SectionRows::StoredBlock& block : std::span(after.blocks).first(listed)) {
      const BlockCut cut = cut_of(block);
      const bool is_shared = after.number == section::shared;
      put_varint(out.bytes(), cut.rows);
      put_varint(out.bytes(), is_shared ? block.next.section : cut.shape);
      put_varint(out.bytes(), is_shared ? block.next.first_row : cut.side);
    }
  }

  void note_share(std::uint64_t changed, std::uint64_t all) { changes_much |= changed > 16 && changed > all / 8; }

  Bytes rows_;
  Bytes old_rows_;
};

}  // namespace

Result<bool> write_edits(const SnapshotData& before, const SnapshotData& after, const Limits& limits, Bytes& out) {
  EditWriter writer;
  ECSNAP_TRY(writer.write(before, after, limits));
  ECSNAP_TRY(writer.out.finish(out));
  return writer.changes_much;
}

}  // namespace ecsnap::detail
