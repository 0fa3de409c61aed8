#include "ecsnap/core/detail/pool.hpp"

#include <algorithm>
#include <chrono>

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/row_index.hpp"

namespace ecsnap::detail {
namespace {

std::uint64_t first_revision() noexcept {
  return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count()) << 8;
}

// A bit for each of 16 numbers that differs from its stored form.
std::uint32_t changed_among_16(const std::uint32_t* numbers, const std::byte* stored) noexcept {
  std::uint32_t changed = 0;
  for (std::size_t i = 0; i < 16; ++i) changed |= numbers[i] ^ load<std::uint32_t>(stored + 4 * i);
  if (std::exchange(changed, 0) == 0) return 0;
  for (std::size_t i = 0; i < 16; ++i) changed |= std::uint32_t{numbers[i] != load<std::uint32_t>(stored + 4 * i)} << i;
  return changed;
}

}  // namespace

Result<Value> KeptData::decode(const Record& record, Budget& pass) const {
  if (decoder == nullptr) return fail(ErrorCode::no_formatter, "the rows of ", quote(info.key()), " hold no values");
  return decoder->decode(*this, record, pass);
}

Pool::Pool(const ValueType& type, std::string_view instance, bool resource)
    : pin_(type),
      type_(&type),
      id_(type.id),
      stride_(type.size()),
      instance_(instance),
      resource_(resource),
      revision_(first_revision()),
      memory_(0, type.id.alignment()) {}

Pool::~Pool() {
  type_->destroy(at(old_values_begin_), old_values_end_ - old_values_begin_);
  if (!borrowed_) type_->destroy(values_, size());
}

void Pool::reserve(std::size_t rows) {
  const auto bytes = static_cast<std::size_t>(std::min<std::uint64_t>(saturating_product(rows, stride_), SIZE_MAX));
  if (rows > owners_.capacity() || bytes > memory_.size()) end_reuse();  // Growing keeps only what is in use.
  owners_.reserve(rows);
  if (bytes <= memory_.size()) return;
  if (type_->trivial()) {
    memory_.grow(bytes, size() * stride_);
  } else {
    Allocation larger(std::max(bytes, memory_.size() * 2), id_.alignment());
    std::size_t moved = 0;
    // A move may throw, as that of a deque does when memory runs out.
    ScopeExit move_back([&] {
      // Where assignment throws as well, the type copies, and so the rows still have their values.
      (void)guarded([&]() -> Result<void> {
        for (std::size_t row = 0; row < moved; ++row) type_->assign(at(row), larger.data() + row * stride_);
        return {};
      });
      type_->destroy(larger.data(), moved);
    });
    for (; moved < size(); ++moved) type_->move(larger.data() + moved * stride_, at(moved));
    move_back.dismiss();
    type_->destroy(values_, size());
    memory_ = std::move(larger);
  }
  values_ = memory_.data();
}

void Pool::make_room(std::size_t rows, std::span<const std::uint32_t> slots) {
  leave_index();
  reserve(rows);
  for (const std::uint32_t slot : slots) {
    if (row_of(slot) != absent) continue;
    cover(std::size_t{slot} + 1);
    if (pages_[slot / page_size] == 0) add_page(slot / page_size);
  }
}

void Pool::arrange(std::span<const std::uint32_t> owners, void* spare) {
  for (std::size_t row = 0; row < std::min(owners.size(), size()); ++row) {
    if (owners_[row] == owners[row]) continue;
    const std::uint32_t from = row_of(owners[row]);
    if (from == absent) continue;
    ++revision_;
    type_->move(spare, at(row));
    const ScopeExit end_spare([&] { type_->destroy(spare); });
    type_->assign(at(row), at(from));
    type_->assign(at(from), spare);
    std::swap(owners_[row], owners_[from]);
    set_entry(owners_[row], row + 1);
    set_entry(owners_[from], std::size_t{from} + 1);
  }
}

void Pool::reown(std::span<const Entity> slots) {
  leave_index();
  ++revision_;
  for (std::uint32_t& owner : owners_) owner = slots[owner].index;
  pages_.clear();
  rows_.clear();
  pages_in_order_ = false;
  make_table();
}

void Pool::make_table() {
  ScopeExit undo([&] {
    pages_.clear();
    rows_.clear();
  });
  rows_.extend_zeroed(page_size);
  if (size() != 0) pages_.extend_zeroed(std::ranges::max(owners_) / page_size + 1);
  for (std::size_t row = 0; row < size(); ++row) {
    if (pages_[owners_[row] / page_size] == 0) add_page(owners_[row] / page_size);
    set_entry(owners_[row], row + 1);
  }
  undo.dismiss();
}

void Pool::cover(std::size_t slot_count) {
  if (rows_.empty()) make_table();
  const std::size_t pages = slot_count / page_size + (slot_count % page_size != 0 ? 1 : 0);
  if (pages <= pages_.size()) return;
  pages_in_order_ = false;
  pages_.extend_zeroed(pages - pages_.size());
}

void Pool::add_page(std::size_t page) {
  rows_.extend_zeroed(page_size);
  pages_[page] = static_cast<std::uint32_t>(rows_.size() / page_size - 1);
}

void Pool::expect(std::size_t rows, std::size_t slot_count) {
  rows_.reserve((std::min(rows, slot_count / page_size + 1) + 1) * page_size);
  cover(slot_count);
  // With this many rows hardly a page stays empty, and pages that lie in order are quicker to go through.
  if (rows / 8 < pages_.size() || rows_.size() != page_size) return;
  for (std::size_t page = 0; page < pages_.size(); ++page) add_page(page);
  pages_in_order_ = true;
}

std::uint64_t Pool::memory_for(std::uint64_t rows, std::uint64_t value_size, std::uint64_t slot_count) {
  const std::uint64_t pages = slot_count / page_size + 1;
  // A large buffer takes whole huge pages.
  const auto buffer = [](std::uint64_t count, std::uint64_t each) {
    constexpr std::uint64_t page = 2 << 20;
    const std::uint64_t size = std::min(saturating_product(count, each), UINT64_MAX / 8);
    return size < page * 7 / 16 ? size : (size + page - 1) / page * page;
  };
  const std::uint64_t look_up = buffer(pages, 4) + buffer(std::min(rows, pages) + 1, 4 * page_size);
  return sizeof(Pool) + look_up + buffer(rows, 4) + buffer(rows, value_size);
}

std::optional<std::span<const std::uint32_t>> Pool::changes_since(std::uint64_t revision) const noexcept {
  log_wanted_.store(true, std::memory_order_relaxed);
  if (revision == revision_) return std::span<const std::uint32_t>();
  if (!followers_ || revision < followers_->log_begins || revision > revision_) return std::nullopt;
  const std::span<const std::uint32_t> log = followers_->log;
  if (followers_->log_begins + log.size() != revision_) return std::nullopt;
  return log.subspan(static_cast<std::size_t>(revision - followers_->log_begins));
}

// Logs the change that made the present revision. A change that is not logged, for want of memory or because it moved
// many rows, leaves the log short of the revision, and so tells `changes_since` that it is of no use.
void Pool::log_change(std::uint32_t index) noexcept {
  constexpr std::size_t least_length = 64;
  (void)guarded([&]() -> Result<void> {
    if (!followers_) followers_ = std::make_unique<Followers>();
    Buffer<std::uint32_t>& log = followers_->log;
    const bool unbroken = followers_->log_begins + log.size() == revision_ - 1;
    if (!unbroken || log.size() >= least_length + size()) {
      log.clear();
      followers_->log_begins = revision_ - 1;
    }
    log.push_back(index);
    return {};
  });
}

void Pool::touch(std::uint32_t index) noexcept {
  ++revision_;
  if (log_wanted_.load(std::memory_order_relaxed)) log_change(index);
}

void Pool::report_rows_to(RowIndex& index, std::uint32_t position) {
  if (!followers_) followers_ = std::make_unique<Followers>();
  followers_->index = &index;
  followers_->position = position;
}

void Pool::stop_reporting_rows() noexcept {
  if (followers_) followers_->index = nullptr;
}

void Pool::leave_index() noexcept {
  if (followers_ && followers_->index != nullptr) followers_->index->clear();
}

void* Pool::put(std::uint32_t index, void* value) {
  touch(index);
  if (void* present = find(index)) {
    type_->assign(present, value);
    return present;
  }
  if (followers_ && followers_->index != nullptr) followers_->index->add(followers_->position, index);
  // A destructor may look for its own row, which only a table can hide while it runs.
  constexpr std::size_t most_searched_rows = 8;
  if (!rows_.empty() || size() == most_searched_rows || !type_->trivial()) {
    cover(std::size_t{index} + 1);
    if (pages_[index / page_size] == 0) add_page(index / page_size);
  }
  reserve(size() + 1);
  void* place = at(size());
  type_->move(place, value);
  owners_.push_back(index);
  set_entry(index, size());
  holes.clear();
  return place;
}

// The quick part of `adopt`. It gives how many rows it has indexed, and leaves the one that is wrong to the rest.
std::size_t Pool::index_in_order(const std::uint32_t* added, std::size_t count, const EntityTable* entities) noexcept {
  if (!pages_in_order_ || entities == nullptr) return 0;
  constexpr std::size_t ahead = 64;
  const std::uint32_t slot_count = entities->slot_count();
  const std::uint8_t* const alive = entities->live().size() == slot_count ? nullptr : alive_bits(*entities).data();
  std::uint32_t* const entries = rows_.data() + page_size;
  auto row = static_cast<std::uint32_t>(size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t index = added[i];
    if (i + ahead < count) prefetch(entries + std::min(added[i + ahead], slot_count));
    if (index >= slot_count || entries[index] != 0 || (alive != nullptr && (alive[index / 8] >> index % 8 & 1) == 0))
      return i;
    entries[index] = ++row;
  }
  return count;
}

Result<void> Pool::adopt(ByteSpan owners, const EntityTable* entities) {
  leave_index();
  const std::size_t before = size();
  const std::size_t count = owners.size() / 4;
  std::uint32_t* const added = owners_.end();
  std::size_t done = 0;
  ScopeExit undo([&] {
    for (std::size_t i = 0; i < done; ++i) row_entry(added[i]) = 0;
    type_->destroy(at(before), count);
  });
  copy_numbers(reinterpret_cast<std::byte*>(added), owners.data(), owners.size(), 4);
  const std::uint32_t slot_count = entities == nullptr ? 1 : entities->slot_count();
  cover(slot_count);
  for (done = index_in_order(added, count, entities); done < count; ++done) {
    const std::uint32_t index = added[done];
    if (entities != nullptr ? !entities->occupied(index) : index != 0)
      return fail(ErrorCode::corrupt, "a row belongs to entity ", index, ", which is not alive");
    if (pages_[index / page_size] == 0) add_page(index / page_size);
    if (row_entry(index) != 0) return fail(ErrorCode::corrupt, "entity ", index, " has two rows");
    row_entry(index) = static_cast<std::uint32_t>(before + done + 1);
  }
  undo.dismiss();
  owners_.resize(before + count);
  ++revision_;
  return {};
}

void Pool::begin_reuse(bool keep_values) noexcept {
  end_reuse();
  old_owners_end_ = has_table() ? size() : 0;
  old_values_end_ = keep_values ? size() : 0;
  if (!keep_values) type_->destroy(values_, size());
  owners_.clear();
  holes.clear();
  references_unknown = false;
  revision_ = std::max(revision_ + 1, first_revision());
}

std::size_t Pool::take_old_values(std::size_t count) noexcept {
  count = std::min(count, old_values_end_ - old_values_begin_);
  old_values_begin_ += count;
  return count;
}

Result<void> Pool::readopt(ByteSpan owners, std::uint32_t slot_count) {
  constexpr std::size_t group = 16;
  leave_index();
  const std::size_t before = size();
  const std::size_t end = before + owners.size() / 4;
  ScopeExit undo([&] { type_->destroy(at(before), end - before); });
  cover(slot_count);
  std::uint32_t* const known = owners_.data();
  const std::byte* next = owners.data();
  for (std::size_t row = before; row < end;) {
    const std::size_t stop = std::min(row + group, end);
    std::uint32_t changed = stop - row == group && stop <= old_owners_end_ ? 0 : 0xFFFF;
    if (changed == 0) changed = changed_among_16(known + row, next);
    for (; changed != 0; changed &= changed - 1) {
      const auto place = static_cast<std::size_t>(std::countr_zero(changed));
      const std::size_t one = row + place;
      if (one >= stop) break;
      const auto index = load<std::uint32_t>(next + 4 * place);
      if (index >= slot_count)
        return fail(ErrorCode::corrupt, "a row belongs to entity ", index, ", which is not alive");
      if (pages_[index / page_size] == 0) add_page(index / page_size);
      // The old owner may have been given an earlier row already.
      if (one < old_owners_end_ && row_entry(known[one]) == one + 1) row_entry(known[one]) = 0;
      known[one] = index;
      row_entry(index) = static_cast<std::uint32_t>(one + 1);
      old_owners_end_ = std::max(old_owners_end_, one + 1);
    }
    next += 4 * (stop - row);
    row = stop;
  }
  undo.dismiss();
  owners_.resize(end);
  ++revision_;
  return {};
}

void Pool::end_reuse() noexcept {
  for (std::size_t row = size(); row < old_owners_end_; ++row)
    if (std::uint32_t& entry = row_entry(owners_[row]); entry == row + 1) entry = 0;
  type_->destroy(at(old_values_begin_), old_values_end_ - old_values_begin_);
  old_owners_end_ = old_values_begin_ = old_values_end_ = 0;
}

void Pool::borrow(void* object) {
  cover(1);
  if (pages_[0] == 0) add_page(0);
  owners_.reserve(1);
  truncate(0);
  owners_.push_back(0);
  row_entry(0) = 1;
  values_ = static_cast<std::byte*>(object);
  borrowed_ = true;
}

void Pool::move_row(std::size_t to, std::size_t from) {
  if (to == from) return;
  type_->assign(at(to), at(from));
  owners_[to] = owners_[from];
  set_entry(owners_[to], to + 1);
}

void Pool::drop_tail(std::size_t rows) noexcept {
  if (rows >= size()) return;
  if (!std::exchange(borrowed_, false)) type_->destroy(at(rows), size() - rows);
  values_ = memory_.data();
  owners_.resize(rows);
  holes.clear();
  ++revision_;
}

bool Pool::erase(std::uint32_t index) {
  const std::uint32_t row = row_of(index);
  if (row == absent) return false;
  move_row(row, size() - 1);
  set_entry(index, 0);
  drop_tail(size() - 1);
  if (log_wanted_.load(std::memory_order_relaxed)) log_change(index);
  return true;
}

void Pool::truncate(std::size_t rows) noexcept {
  for (std::size_t row = rows; row < size(); ++row) set_entry(owners_[row], 0);
  drop_tail(rows);
}

}  // namespace ecsnap::detail
