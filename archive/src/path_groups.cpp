#include "path_groups.hpp"

#include "ecsnap/archive/detail/checksum.hpp"
#include "keyed_walk.hpp"

namespace ecsnap::detail {
namespace {

/// Numbers the first few distinct decimals that it is given.
class DecimalCodes {
 public:
  /// Gives `first_new` for one that it has not met, or had no room for.
  std::uint8_t find_or_add(DecimalParts number) noexcept {
    const auto mixed = static_cast<std::uint64_t>(number.digits) * 31 + static_cast<std::uint64_t>(number.exponent);
    auto slot = static_cast<std::size_t>(mixed * 0x9E37'79B9'7F4A'7C15ULL >> 55);
    for (; slots_[slot] != 0; slot = (slot + 1) % slots_.size())
      if (known_[slots_[slot] - 1] == number) return static_cast<std::uint8_t>(slots_[slot] - 1);
    if (size_ < known_.size()) {
      known_[size_] = number;
      slots_[slot] = ++size_;
    }
    return decimal_code::first_new;
  }

 private:
  std::array<DecimalParts, decimal_code::first_new> known_{};
  std::array<std::uint8_t, 512> slots_{};
  std::uint8_t size_ = 0;
};

// A few values that come again and again are cheaper as one code each than as two parts.
bool mostly_repeats(std::span<const DecimalParts> numbers) {
  DecimalCodes codes;
  const std::size_t most_new = std::max<std::size_t>(numbers.size() / 16, 1);
  std::size_t distinct = 0;
  for (const DecimalParts& number : numbers) {
    distinct += codes.find_or_add(number) == decimal_code::first_new ? 1 : 0;
    if (distinct > std::min<std::size_t>(most_new, 64)) return false;
  }
  return true;
}

bool is_digit(std::string_view text, std::size_t at) noexcept {
  return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

// The longest number at `at` that prints as the same letters again. Gives where it ends.
std::size_t read_number(std::string_view text, std::size_t at, DecimalParts& number) noexcept {
  number = {};
  int digits = 0;
  const auto take_digits = [&] {
    for (; is_digit(text, at) && digits < most_places; ++digits)
      number.digits = number.digits * 10 + (text[at++] - '0');
  };
  if (text[at] == '0') {
    ++at;
  } else {
    take_digits();
  }
  if (digits == most_places || !text.substr(at).starts_with('.') || !is_digit(text, at + 1)) return at;
  const std::size_t point = ++at;
  take_digits();
  number.exponent = -static_cast<std::int64_t>(at - point);
  return at;
}

bool fits_a_pattern(std::string_view text) noexcept {
  return std::ranges::none_of(text, [](char letter) { return letter == '\0' || letter == number_mark; });
}

std::size_t count_distinct(std::span<std::uint64_t> hashes) {
  std::ranges::sort(hashes);
  return static_cast<std::size_t>(std::unique(hashes.begin(), hashes.end()) - hashes.begin());
}

}  // namespace

Bytes& GroupWriter::add_stream() {
  if (used_ == streams_.size()) streams_.emplace_back();
  streams_[used_].clear();
  return streams_[used_++];
}

void GroupWriter::add_decimals(std::span<const DecimalParts> numbers) {
  Bytes& codes = add_stream();
  Bytes& parts = add_stream();
  Bytes& heads = add_stream();
  Bytes& tails = add_stream();
  const bool split = !mostly_repeats(numbers);
  DecimalCodes known;
  wholes_.clear();
  for (DecimalParts part : numbers) {
    if (split && part.has_places()) {
      // Rounding down gives -0.5 and 1.5 the same part.
      const std::int64_t rest = part.digits % part.unit();
      wholes_.push_back(zigzag(part.digits / part.unit() - (rest < 0 ? 1 : 0)));
      part.digits = rest < 0 ? rest + part.unit() : rest;
    }
    const std::uint8_t code = known.find_or_add(part);
    if (code != decimal_code::first_new) {
      put(codes, code);
      continue;
    }
    put(codes, part.has_places() ? static_cast<std::uint8_t>(code - part.exponent) : decimal_code::other_exponent);
    if (!part.has_places()) put_varint(parts, zigzag(part.exponent));
    put_varint(parts, zigzag(part.digits));
  }
  if (!wholes_.empty()) put_heads_and_tails(wholes_, heads, tails);
}

void GroupWriter::take_numbers(std::string_view text) {
  pattern_.clear();
  found_.clear();
  for (std::size_t at = 0; at < text.size();) {
    if (!is_digit(text, at)) {
      pattern_ += text[at++];
      continue;
    }
    DecimalParts& number = found_.emplace_back();
    at = read_number(text, at, number);
    if (pattern_.ends_with('-') && number.digits != 0) {
      pattern_.pop_back();
      number.digits = -number.digits;
    }
    pattern_ += number_mark;
  }
}

// They do where many texts share a few patterns.
bool GroupWriter::numbers_pay(std::span<const std::string_view> texts) {
  constexpr std::size_t most_tried = 64;
  constexpr std::size_t longest_tried = 256;
  std::array<std::uint64_t, most_tried> whole{};
  std::array<std::uint64_t, most_tried> patterns{};
  const std::size_t tried = std::min(texts.size(), most_tried);
  for (std::size_t i = 0; i < tried; ++i) {
    const std::string_view text = texts[i * texts.size() / tried].substr(0, longest_tried);
    take_numbers(text);
    whole[i] = checksum(bytes_of(text));
    patterns[i] = checksum(bytes_of(pattern_));
  }
  return 4 * count_distinct(std::span(patterns).first(tried)) <= count_distinct(std::span(whole).first(tried));
}

std::uint64_t GroupWriter::token_of(std::string_view pattern, Bytes& letters) {
  const auto is_at = [&](Known place) { return text_of(letters).substr(place.start, place.size) == pattern; };
  if (is_at(last_)) return text_token::same;
  auto slot = static_cast<std::size_t>(checksum(bytes_of(pattern)) & (slots_.size() - 1));
  for (; slots_[slot] != 0; slot = (slot + 1) & (slots_.size() - 1)) {
    if (!is_at(known_[slots_[slot] - 1])) continue;
    last_ = known_[slots_[slot] - 1];
    return text_token::first_known + slots_[slot] - 1;
  }
  last_ = {static_cast<std::uint32_t>(letters.size()), static_cast<std::uint32_t>(pattern.size())};
  letters.append(bytes_of(pattern));
  put<std::uint8_t>(letters, 0);
  if (known_.size() < most_patterns) {
    known_.push_back(last_);
    slots_[slot] = static_cast<std::uint16_t>(known_.size());
  }
  return text_token::new_pattern;
}

void GroupWriter::add_texts(std::span<const std::string_view> texts) {
  Bytes& tokens = add_stream();
  Bytes& letters = add_stream();
  const bool with_numbers = texts.size() >= 8 && numbers_pay(texts);
  known_.clear();
  slots_.assign(4 * std::bit_ceil(std::min(texts.size(), most_patterns)), 0);
  last_ = {};
  for (std::vector<DecimalParts>& group : numbers_) group.clear();
  std::size_t groups = 0;
  put<std::uint8_t>(tokens, 0);
  for (const std::string_view text : texts) {
    if (!fits_a_pattern(text)) {
      put_varint(tokens, text_token::verbatim);
      put_text(letters, text);
    } else if (with_numbers) {
      take_numbers(text);
      put_varint(tokens, token_of(pattern_, letters));
      for (std::size_t i = 0; i < found_.size(); ++i) numbers_[std::min(i, numbers_.size() - 1)].push_back(found_[i]);
      groups = std::max(groups, std::min(found_.size(), numbers_.size()));
    } else {
      put_varint(tokens, token_of(text, letters));
    }
  }
  tokens[0] = static_cast<std::byte>(groups);
  for (std::size_t i = 0; i < groups; ++i) add_decimals(numbers_[i]);
}

}  // namespace ecsnap::detail
