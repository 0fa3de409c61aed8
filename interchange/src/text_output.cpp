#include "text_output.hpp"

#include <boost/locale/utf.hpp>
#include <charconv>

#include "ecsnap/core/detail/budget.hpp"
#include "json_tree.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t output_piece_size = std::size_t{64} << 10;

// Controls, line separators, and the marks that reorder the text around them.
bool acts_on_a_terminal(std::uint32_t point) {
  return point < 0x20 || (point >= 0x7F && point <= 0x9F) || point == 0x61C || point == 0x200E || point == 0x200F ||
         (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
}

}  // namespace

TextOutput::TextOutput(ISnapshotBackend& out, std::uint64_t longest)
    : out_(out),
      memory_(output_piece_size),
      begin_(reinterpret_cast<char*>(memory_.data())),
      next_(begin_),
      end_(begin_ + output_piece_size),
      longest_(longest) {}

void TextOutput::flush() {
  const std::string_view text(begin_, static_cast<std::size_t>(next_ - begin_));
  out_.write_bytes(bytes_of(text));
  flushed_ += text.size();
  next_ = begin_;
  if (!out_.ok()) longest_ = 0;
}

Result<void> TextOutput::status() const {
  if (const auto& error = out_.error()) return failure(*error);
  return {};
}

void TextOutput::put_long(std::string_view text) {
  flush();
  for (; text.size() > output_piece_size; text.remove_prefix(output_piece_size)) {
    put(text.substr(0, output_piece_size));
    flush();
  }
  put(text);
}

void TextOutput::put_number(std::uint64_t number) {
  char* const first = room();
  written(std::to_chars(first, first + longest_number, number).ptr);
}

std::string_view TextOutput::wanted_part(std::string_view text) const noexcept {
  const std::uint64_t left = stopped() ? 0 : longest_ - size();
  return text.size() <= left ? text : text.substr(0, static_cast<std::size_t>(left) + 1);
}

void TextOutput::put_string(std::string_view text) {
  text = wanted_part(text);
  put('"');
  for (const char *next = text.data(), *const end = next + text.size(); next != end;) {
    const char* const start = next;
    while (next != end && is_written_as_it_is(*next)) ++next;
    put({start, static_cast<std::size_t>(next - start)});
    if (next != end) next = put_special(next, end);
  }
  put('"');
}

// Writes one character, and gives its end.
const char* TextOutput::put_special(const char* next, const char* end) {
  namespace utf = boost::locale::utf;
  constexpr std::string_view short_escapes = "\"\\\n\r\t";
  constexpr std::string_view their_letters = "\"\\nrt";
  const char* const first = next;
  const utf::code_point point = utf::utf_traits<char>::decode(next, end);
  if (const std::size_t at = short_escapes.find(*first); at != std::string_view::npos) {
    put('\\');
    put(their_letters[at]);
  } else if (point >= utf::incomplete) {
    put("\\ufffd");
  } else if (acts_on_a_terminal(point)) {
    put("\\u");
    for (int shift = 12; shift >= 0; shift -= 4) put(hex_digits[point >> shift & 15]);
  } else {
    put({first, static_cast<std::size_t>(next - first)});
  }
  return next;
}

void TextOutput::put_bytes(std::string_view bytes) {
  if (is_utf8(bytes)) return put_string(bytes);
  put("{\"$hex\": ");
  put_hex(bytes);
  put('}');
}

void TextOutput::put_hex(std::string_view bytes) {
  put('"');
  for (const char byte : wanted_part(bytes)) {
    put(hex_digits[byte >> 4 & 15]);
    put(hex_digits[byte & 15]);
  }
  put('"');
}

Result<std::size_t> StringBackend::write_some(std::span<const std::byte> bytes) {
  if (text_.size() + bytes.size() > most_)
    return failure(Budget({.memory_bytes = most_}).refusal(Cost::memory_bytes, text_.size() + bytes.size()));
  text_ += text_of(bytes);
  return bytes.size();
}

}  // namespace ecsnap::detail
