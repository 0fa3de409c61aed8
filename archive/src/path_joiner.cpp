#include "keyed_walk.hpp"
#include "path_streams.hpp"

namespace ecsnap::detail {
namespace {

/// Hands out the streams in order, as the walk first needs them.
class StreamList {
 public:
  explicit StreamList(std::span<Cursor> streams) noexcept : rest_(streams) { none_.fail(); }

  /// One too many is empty, and has failed.
  Cursor& take() noexcept {
    overdrawn_ |= rest_.empty();
    return rest_.empty() ? none_ : std::exchange(rest_, rest_.subspan(1))[0];
  }
  [[nodiscard]] bool all_taken() const noexcept { return rest_.empty() && !overdrawn_; }

 private:
  std::span<Cursor> rest_;
  Cursor none_;
  bool overdrawn_ = false;
};

class DecimalReader {
 public:
  explicit DecimalReader(StreamList& streams)
      : codes_(streams.take()),
        parts_(streams.take()),
        heads_(streams.take()),
        tails_(streams.take()),
        has_wholes_(heads_.left() != 0) {}

  /// Malformed data fails a stream.
  DecimalParts next() {
    const auto code = codes_.get<std::uint8_t>();
    DecimalParts number;
    if (code >= decimal_code::first_new) {
      number.exponent =
          code == decimal_code::other_exponent ? unzigzag(parts_.varint()) : decimal_code::first_new - code;
      number.digits = unzigzag(parts_.varint());
      if (known_.size() < decimal_code::first_new) known_.push_back(number);
    } else if (code < known_.size()) {
      number = known_[code];
    } else {
      codes_.fail();
    }
    if (!has_wholes_ || !number.has_places()) return number;
    const auto whole = static_cast<std::uint64_t>(unzigzag(wholes_.next(heads_, tails_)));
    number.digits = static_cast<std::int64_t>(whole * static_cast<std::uint64_t>(number.unit()) +
                                              static_cast<std::uint64_t>(number.digits));
    return number;
  }

 private:
  Cursor& codes_;
  Cursor& parts_;
  Cursor& heads_;
  Cursor& tails_;
  bool has_wholes_;
  HeadsAndTails wholes_;
  std::vector<DecimalParts> known_;
};

void add_number(DecimalParts number, Filling& out) {
  std::array<char, 24> text{};
  char* first = text.data() + text.size();
  auto rest = static_cast<std::uint64_t>(number.digits);
  if (number.digits < 0) rest = 0 - rest;
  for (std::int64_t place = number.exponent; rest != 0 || place <= 0; rest /= 10) {
    *--first = static_cast<char>('0' + rest % 10);
    if (++place == 0) *--first = '.';
  }
  if (number.digits < 0) *--first = '-';
  out.add(bytes_of({first, text.data() + text.size()}));
}

class TextReader {
 public:
  explicit TextReader(StreamList& streams) : tokens_(streams.take()), letters_(streams.take()) {
    for (std::uint64_t groups = tokens_.varint(most_number_groups); groups != 0; --groups)
      numbers_.emplace_back(streams);
  }

  /// Adds the next text to `out`. Malformed data fails a stream.
  void next(Filling& out) {
    const std::uint64_t token = tokens_.varint(text_token::first_known + known_.size() - 1);
    if (token == text_token::verbatim) return out.add(letters_.sized());
    if (token == text_token::new_pattern) {
      last_ = text_of(letters_.take(text_of({letters_.next(), letters_.left()}).find('\0')));
      letters_.take(1);
      if (known_.size() < most_patterns) known_.push_back(last_);
    } else if (token != text_token::same) {
      last_ = known_[static_cast<std::size_t>(token - text_token::first_known)];
    }
    if (numbers_.empty()) return out.add(bytes_of(last_));
    std::string_view rest = last_;
    for (std::size_t count = 0; out.ok; ++count) {
      const std::size_t mark = rest.find(number_mark);
      out.add(bytes_of(rest.substr(0, mark)));
      if (mark == std::string_view::npos) return;
      rest.remove_prefix(mark + 1);
      const DecimalParts number = numbers_[std::min(count, numbers_.size() - 1)].next();
      if (!number.has_places()) return tokens_.fail();
      add_number(number, out);
    }
  }

 private:
  Cursor& tokens_;
  Cursor& letters_;
  std::vector<DecimalReader> numbers_;
  std::vector<std::string_view> known_;
  std::string_view last_;
};

class PathJoiner {
 public:
  PathJoiner(std::span<Cursor> streams, std::span<std::byte> keys, std::span<std::byte> shape,
             std::span<std::byte> side)
      : streams_(streams), tokens_(streams_.take()), keys_{keys}, shape_{shape}, side_{side} {
    tree_.clear();
  }

  bool run() {
    while (tokens_.left() != 0)
      if (!move_value(*this, 0, 0)) return false;
    return streams_.all_taken() && keys_.rest.empty() && shape_.rest.empty() && side_.rest.empty();
  }

  [[nodiscard]] bool ok() const { return shape_.ok && side_.ok && tokens_.ok(); }
  std::uint64_t number() {
    const std::uint64_t value = tokens_.varint();
    shape_.add(value);
    return value;
  }
  std::uint64_t key(std::size_t path) {
    const std::uint64_t token = tokens_.varint(tree_.keys() + 1);
    if (token == 1 && !add_key(path)) tokens_.fail();
    const std::uint64_t value = token == 0 || !tokens_.ok() ? 0 : token == 1 ? tree_.keys() : token - 1;
    shape_.add(value);
    return value;
  }
  std::size_t member(std::size_t path, std::uint64_t key) { return tree_.member(path, key); }
  bool scalars(std::size_t path, Kind kind, std::uint64_t count) {
    std::uint16_t& group = tree_.group(path, static_cast<std::size_t>(kind));
    if (group == PathTree::no_group) {
      group = static_cast<std::uint16_t>(scalars_.size());
      scalars_.push_back(&streams_.take());
    }
    side_.add(scalars_[group]->take(count * scalar_size(kind)));
    return ok();
  }
  bool text(std::size_t path) {
    const std::size_t room = side_.rest.size();
    reader(texts_, path, path_group::strings).next(side_);
    shape_.add(room - side_.rest.size());
    return ok();
  }
  bool decimal(std::size_t path) {
    const DecimalParts number = reader(decimals_, path, path_group::decimals).next();
    side_.add(zigzag(number.digits));
    side_.add(zigzag(number.exponent));
    return ok();
  }

 private:
  template <class Reader>
  Reader& reader(std::vector<Reader>& all, std::size_t path, std::size_t which) {
    std::uint16_t& group = tree_.group(path, which);
    if (group != PathTree::no_group) return all[group];
    group = static_cast<std::uint16_t>(all.size());
    return all.emplace_back(streams_);
  }

  // Its length goes first, and is known only once it is made.
  bool add_key(std::size_t path) {
    Filling made{key_};
    reader(texts_, path, path_group::keys).next(made);
    const ByteSpan key = ByteSpan(key_).first(key_.size() - made.rest.size());
    keys_.add(key.size());
    keys_.add(key);
    tree_.add_key(text_of(key));
    return made.ok && keys_.ok;
  }

  StreamList streams_;
  Cursor& tokens_;
  Filling keys_;
  Filling shape_;
  Filling side_;
  PathTree tree_;
  std::vector<Cursor*> scalars_;
  std::vector<TextReader> texts_;
  std::vector<DecimalReader> decimals_;
  std::array<std::byte, longest_path_key> key_{};
};

}  // namespace

bool join_paths(std::span<Cursor> streams, std::span<std::byte> keys, std::span<std::byte> shape,
                std::span<std::byte> side) {
  return PathJoiner(streams, keys, shape, side).run() && std::ranges::all_of(streams, &Cursor::finished);
}

}  // namespace ecsnap::detail
