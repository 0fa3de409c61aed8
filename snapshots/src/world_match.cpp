#include "snapshots/world_match.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

Buffer<std::uint32_t> SectionMatch::changed_in_fixed(Bytes* old_rows) const {
  Buffer<std::uint32_t> found;
  const std::size_t size = after->fixed_size;
  if (same || size == 0) return found;
  const auto compare = [&](std::size_t first, std::size_t source, std::size_t count) {
    for (const std::size_t end = first + count; first < end;) {
      const ByteSpan old_piece = before->fixed.from(source * size);
      const ByteSpan new_piece = after->fixed.from(first * size);
      const std::size_t together = std::min({old_piece.size() / size, new_piece.size() / size, end - first});
      const auto differs = [&](std::size_t row) {
        const std::byte* const old_row = &old_piece[row * size];
        const std::byte* const new_row = &new_piece[row * size];
        return (size >= 4 && load<std::uint32_t>(old_row) != load<std::uint32_t>(new_row)) ||
               std::memcmp(old_row, new_row, size) != 0;
      };
      for (std::size_t row = 0; row < together;) {
        row +=
            common_prefix(old_piece.subspan(row * size, (together - row) * size), new_piece.subspan(row * size)) / size;
        const std::size_t start = row;
        for (; row < together && differs(row); ++row) found.push_back(static_cast<std::uint32_t>(first + row));
        if (old_rows != nullptr) old_rows->append(old_piece.subspan(start * size, (row - start) * size));
      }
      first += together;
      source += together;
    }
  };
  rows.each(compare, [](std::size_t /*first*/, std::size_t /*count*/) {});
  return found;
}

Buffer<std::uint32_t> SectionMatch::changed() const {
  Buffer<std::uint32_t> found = changed_in_fixed();
  if (same || !after->variable) return found;
  const std::size_t in_fixed = found.size();
  const auto compare = [&](std::size_t first, std::size_t source, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      if (text_of(before->shape_of(source + i)) != text_of(after->shape_of(first + i)) ||
          text_of(before->side_of(source + i)) != text_of(after->side_of(first + i))) {
        found.push_back(static_cast<std::uint32_t>(first + i));
      }
    }
  };
  rows.each(compare, [](std::size_t /*first*/, std::size_t /*count*/) {});
  std::inplace_merge(found.begin(), found.begin() + in_fixed, found.end());
  found.resize(static_cast<std::size_t>(std::unique(found.begin(), found.end()) - found.begin()));
  return found;
}

Result<void> WorldMatch::run(WorldRows* before, WorldRows& after, const Limits& limits) {
  catalog_ = after.catalog;
  reading_before_.emplace(limits);
  reading_after_.emplace(limits);
  for (SectionRows& own : after.sections) {
    SectionRows* base = before == nullptr ? nullptr : before->find(own);
    if (base == nullptr) base = &absent_.emplace_back(static_cast<const SectionKind&>(own));
    sections.push_back({base, &own, own.same_blocks(*base)});
  }
  ECSNAP_TRY(match_objects());
  for (SectionMatch& one : sections) {
    if (!one.same) ECSNAP_TRY(scan(one));
    if (one.after->number == section::shared) continue;
    if (!one.same && one.after->has_owners) {
      match_owners(one);
    } else {
      one.rows.add_copy(0, std::min(one.before->rows, one.after->rows));
      one.rows.add_fresh(one.after->rows - one.rows.size);
    }
    if (one.after->number != section::slot_table) continue;
    renewed_.resize(one.after->rows);
    for (const std::uint32_t slot : one.changed()) renewed_[slot] = true;
  }
  return {};
}

Result<void> WorldMatch::scan(SectionMatch& one) {
  if (!one.after->starts.empty()) return {};
  Result<void> done = one.before->scan(one.keys, *reading_before_);
  one.keys_before = one.keys.keys().size();
  if (done) done = one.after->scan(one.keys, *reading_after_);
  if (!done) return failure(done.error().within(catalog_->name(one.after->number)));
  return {};
}

Result<void> WorldMatch::match_objects() {
  SectionMatch& objects = sections[section::shared];
  if (objects.same) {
    objects.rows.add_copy(0, objects.after->rows);
    return {};
  }
  for (SectionMatch& one : sections)
    if (one.after->numbered) ECSNAP_TRY(scan(one));
  objects.rows = pair_objects(sections);
  const ObjectNumbers renumbering(objects.rows, objects.before->rows);
  for (SectionMatch& one : sections) {
    renumbering.apply(*one.before);
    // The same number may now be another object's.
    if (!one.before->pointers.empty())
      one.same = one.same && one.before->fixed == one.after->fixed && one.before->side == one.after->side;
  }
  return {};
}

void WorldMatch::match_owners(SectionMatch& one) {
  // Components that go together have the same owners in the same order.
  const auto [last, is_first] = last_of_size_.try_emplace({one.before->rows, one.after->rows}, one.after->number);
  const SectionMatch& earlier = sections[last->second];
  if (!is_first && earlier.before->owners == one.before->owners && earlier.after->owners == one.after->owners) {
    one.rows = earlier.rows;
    one.order_of = last->second;
    return;
  }
  last->second = one.after->number;
  const SectionMatch& slots = sections[section::slot_table];
  const auto is_same_entity = [this](std::uint32_t slot) { return !renewed_[slot]; };
  one.rows = numbers.match(one.before->owners, one.after->owners, std::min(slots.before->rows, slots.after->rows),
                           is_same_entity);
}

ObjectNumbers::ObjectNumbers(const Runs& objects, std::size_t count) : numbers_(count, UINT32_MAX) {
  const auto note = [&](std::size_t first, std::size_t source, std::size_t copied) {
    for (std::size_t i = 0; i < copied; ++i) numbers_[source + i] = static_cast<std::uint32_t>(first + i + 1);
  };
  objects.each(note, [](std::size_t /*first*/, std::size_t /*count*/) {});
}

void ObjectNumbers::apply(const SectionRows& scanned) const noexcept {
  for (const SectionRows::Pointer& pointer : scanned.pointers) {
    const std::uint32_t row = load<std::uint32_t>(pointer.at) - 1;
    if (row < numbers_.size()) store(pointer.at, numbers_[row]);
  }
}

}  // namespace ecsnap::detail
