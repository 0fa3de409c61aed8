#include "snapshots/runs.hpp"

#include <algorithm>

namespace ecsnap::detail {
namespace {

// A run takes about this many bytes to store.
constexpr std::size_t shortest_copy = 6;

/// Finds where some bytes are in a long string, which it borrows. It indexes that when it is first asked.
class ByteIndex {
 public:
  static constexpr std::size_t window = 16;

  explicit ByteIndex(ByteSpan bytes) noexcept : bytes_(bytes) {}

  /// Gives a place that may have these `window` bytes.
  std::size_t find(const std::byte* wanted) {
    if (places_.empty()) {
      bits_ = static_cast<unsigned>(std::bit_width(bytes_.size() / window));
      places_.resize(std::size_t{1} << bits_);
      for (std::size_t block = bytes_.size() / window; block-- != 0;)
        places_[hash(&bytes_[block * window])] = block * window;
    }
    return places_[hash(wanted)];
  }

 private:
  [[nodiscard]] std::size_t hash(const std::byte* at) const noexcept {
    const std::uint64_t mixed = load<std::uint64_t>(at) * 0x9E37'79B9'7F4A'7C15ULL + load<std::uint64_t>(at + 8);
    return static_cast<std::size_t>((mixed ^ mixed >> 32) * 0xD6E8'FEB8'6659'FD93ULL >> (64 - bits_));
  }

  ByteSpan bytes_;
  unsigned bits_ = 0;
  std::vector<std::size_t> places_;
};

}  // namespace

void Runs::add_fresh(std::uint64_t count) {
  if (count == 0) return;
  if (all.empty() || all.back().copied != 0) all.emplace_back();
  all.back().fresh += count;
  size += count;
  fresh_size += count;
}

void Runs::add_copy(std::uint64_t source, std::uint64_t count) {
  if (count == 0) return;
  if (all.empty() || (all.back().copied != 0 && all.back().source + all.back().copied != source)) all.emplace_back();
  if (all.back().copied == 0) all.back().source = source;
  all.back().copied += count;
  size += count;
}

bool Runs::keep_all(std::uint64_t base_size) const noexcept {
  return all.empty() ? base_size == 0 : all.size() == 1 && all[0] == Run{0, base_size, 0};
}

Runs NumberMatcher::match(const Rope& before, const Rope& after, std::size_t end,
                          const std::function<bool(std::uint32_t)>& may_move) {
  const std::size_t known = before.size() / 4;
  bool indexed = false;
  const auto row_of = [&](std::uint32_t number) -> std::size_t {
    if (known == 0 || number >= end || (may_move && !may_move(number))) return known;
    if (!std::exchange(indexed, true)) {
      if (rows_.size() < end) rows_.extend_zeroed(end - rows_.size());
      for (std::uint32_t row = 0; row < known;) {
        const ByteSpan piece = before.from(std::size_t{4} * row);
        for (std::size_t at = 0; at < piece.size(); at += 4, ++row)
          if (const auto one = load<std::uint32_t>(&piece[at]); one < end) rows_[one] = row;
      }
    }
    return rows_[number] < known && before.number(rows_[number]) == number ? rows_[number] : known;
  };
  Runs runs;
  for (std::size_t row = 0, source = 0; row < after.size() / 4;) {
    const std::size_t same = before.agreement(4 * source, after, 4 * row) / 4;
    if (same != 0) {
      runs.add_copy(source, same);
      row += same;
      source += same;
    } else if (const std::size_t found = row_of(after.number(row)); found != known) {
      source = found;
    } else {
      runs.add_fresh(1);
      ++row;
    }
  }
  return runs;
}

void ByteEdit::add_fresh(ByteSpan bytes) {
  runs.add_fresh(bytes.size());
  fresh.append(bytes);
}

// Each place is tried against three of the base: where it would be if the last copy went on, if the two ended together,
// and by the index.
void ByteEdit::add(ByteSpan before, std::size_t offset, ByteSpan after) {
  if (text_of(before) == text_of(after)) return runs.add_copy(offset, after.size());
  constexpr std::size_t fewest_indexed = 256;
  ByteIndex index(before);
  std::size_t done = 0;
  std::size_t shift = 0;  // Modulo the size of the type.
  for (std::size_t at = 0; at + shortest_copy <= after.size();) {
    std::size_t source = 0;
    std::size_t length = 0;
    const auto consider = [&](std::size_t place, std::size_t at_least) {
      const std::size_t same = place < before.size() ? common_prefix(before.subspan(place), after.subspan(at)) : 0;
      if (same >= at_least && same > length) std::tie(source, length) = std::pair(place, same);
    };
    consider(at + shift, shortest_copy);
    if (const std::size_t from_end = at + before.size() - after.size(); from_end != at + shift)
      consider(from_end, shortest_copy);
    // A value that has only changed here and there needs no index.
    const bool lost = before.size() != after.size() ? at != 0 : at - done >= ByteIndex::window;
    if (lost && length < fewest_indexed && before.size() >= fewest_indexed && at + ByteIndex::window <= after.size())
      consider(index.find(&after[at]), ByteIndex::window);
    if (length == 0) {
      ++at;
      continue;
    }
    for (; at > done && source > 0 && before[source - 1] == after[at - 1]; --at, --source) ++length;
    add_fresh(after.subspan(done, at - done));
    runs.add_copy(offset + source, length);
    shift = source - at;
    done = at += length;
  }
  add_fresh(after.subspan(done));
}

void RunReader::take(std::uint64_t count, Bytes& out) {
  left_ -= count;
  while (count != 0) {
    if (now_.fresh == 0 && now_.copied == 0) now_ = *next_++;
    const std::uint64_t fresh = std::min(count, now_.fresh);
    const std::uint64_t copied = std::min(count - fresh, now_.copied);
    out.append(fresh_.take(fresh * unit_));
    base_.append_to(out, static_cast<std::size_t>(now_.source * unit_), static_cast<std::size_t>(copied * unit_));
    now_ = {now_.fresh - fresh, now_.copied - copied, now_.source + copied};
    count -= fresh + copied;
  }
}

}  // namespace ecsnap::detail
