#include "text_window.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// In bytes, on each side of the place.
constexpr std::size_t excerpt_reach = 30;

bool starts_character(char byte) noexcept { return (byte & 0xC0) != 0x80; }

// Of the line in which `text` ends. It is 0 where that starts earlier.
std::size_t start_of_last_line(std::string_view text) noexcept {
  const auto is_break = [](char letter) { return letter == '\n' || letter == '\r'; };
  return static_cast<std::size_t>(text.rend() - std::find_if(text.rbegin(), text.rend(), is_break));
}

}  // namespace

bool TextWindow::read_more() {
  const std::size_t size = window_.size();
  while (window_.size() == size && !ended_) {
    if (const Result<void> piece = read_piece(); !piece) source_error_ = piece.error();
    if (const std::size_t zero = window_.find('\0', size); zero != std::string::npos) {
      window_.resize(zero);
      encoding_error_ = Error(ErrorCode::corrupt, "it has a zero byte, so is not UTF-8 or UTF-16 text");
    }
    ended_ |= source_error_ || encoding_error_;
  }
  return window_.size() != size;
}

Result<void> TextWindow::read_piece() {
  constexpr std::size_t piece_size = std::size_t{64} << 10;
  raw_.resize(piece_size);
  raw_.resize(BackendAccess::read_up_to(in_, std::as_writable_bytes(std::span(raw_))));
  if (const auto& error = in_.error()) return failure(*error);
  ended_ = raw_.size() < piece_size;
  ECSNAP_TRY(budget_.charge(Cost::decoded_bytes, raw_.size()));
  if (progress_) progress_(in_.position(), in_.length().value_or(0));

  // JSON starts with an ASCII character, so a zero byte beside it shows UTF-16 that has no mark.
  const bool first = encoding_ == Encoding::unknown;
  if (first) {
    encoding_ = raw_.starts_with("\xFF\xFE") || (raw_.size() > 1 && raw_[1] == 0)   ? Encoding::utf16_little
                : raw_.starts_with("\xFE\xFF") || (raw_.size() > 1 && raw_[0] == 0) ? Encoding::utf16_big
                                                                                    : Encoding::utf8;
  }
  if (encoding_ == Encoding::utf8) {
    window_ += raw_;
  } else if (const Result<void> decoded = decode_utf16(); !decoded) {
    encoding_error_ = decoded.error();
  }
  if (first && window_.starts_with("\xEF\xBB\xBF")) window_.erase(0, 3);
  return {};
}

Result<void> TextWindow::decode_utf16() {
  namespace utf = boost::locale::utf;
  const std::size_t high = encoding_ == Encoding::utf16_big ? 0 : 1;
  for (std::size_t i = 0; i + 1 < raw_.size(); i += 2)
    units_ += static_cast<char16_t>((raw_[i + high] & 0xFF) << 8 | (raw_[i + 1 - high] & 0xFF));
  const bool odd = raw_.size() % 2 != 0;
  for (auto next = units_.cbegin(); next != units_.cend();) {
    const utf::code_point point = utf::utf_traits<char16_t>::decode(next, units_.cend());
    if (point == utf::incomplete && !ended_) {
      units_.erase(0, units_.size() - 1);
      return {};
    }
    if (point == utf::incomplete && odd) break;
    if (point >= utf::incomplete) return fail(ErrorCode::corrupt, "it is not valid UTF-16");
    utf::utf_traits<char>::encode(point, std::back_inserter(window_));
  }
  units_.clear();
  if (odd) return fail(ErrorCode::truncated, "it ends inside a character of UTF-16");
  return {};
}

void TextWindow::drop(std::uint64_t offset) {
  const auto before = static_cast<std::size_t>(offset - start_);
  const std::size_t count = before - std::min(before, 2 * excerpt_reach);
  start_column_ = column_at(count);
  start_ += count;
  window_.erase(0, count);
}

std::uint64_t TextWindow::column_at(std::size_t index) const {
  const std::string_view before = std::string_view(window_).substr(0, index);
  const std::size_t line = start_of_last_line(before);
  const auto characters = static_cast<std::uint64_t>(std::ranges::count_if(before.substr(line), starts_character));
  return characters + (line == 0 ? start_column_ : 1);
}

TextWindow::Spot TextWindow::spot(std::uint64_t offset) const {
  const std::string_view text = window_;
  const auto index = static_cast<std::size_t>(offset - start_);
  const std::size_t line_start = start_of_last_line(text.substr(0, index));
  const std::size_t line_end = std::min(text.find_first_of("\r\n", index), text.size());
  std::size_t first = std::max(line_start, index - std::min(index, excerpt_reach));
  std::size_t end = std::min(line_end, index + excerpt_reach);
  while (first < index && !starts_character(text[first])) ++first;
  while (end < line_end && end > index + 1 && !starts_character(text[end])) --end;
  std::string excerpt(text.substr(first, end - first));
  std::ranges::replace(excerpt, '\t', ' ');
  excerpt.erase(0, excerpt.find_first_not_of(' '));
  return {column_at(index), std::move(excerpt)};
}

}  // namespace ecsnap::detail
