#include "ecsnap/core/error.hpp"

#include <exception>
#include <new>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap {

std::string_view to_string(ErrorCode code) noexcept {
  switch (code) {
    case ErrorCode::invalid_argument: return "invalid_argument";
    case ErrorCode::not_found: return "not_found";
    case ErrorCode::io: return "io";
    case ErrorCode::not_durable: return "not_durable";
    case ErrorCode::empty: return "empty";
    case ErrorCode::foreign: return "foreign";
    case ErrorCode::truncated: return "truncated";
    case ErrorCode::corrupt: return "corrupt";
    case ErrorCode::newer: return "newer";
    case ErrorCode::limit: return "limit";
    case ErrorCode::out_of_memory: return "out_of_memory";
    case ErrorCode::conflict: return "conflict";
    case ErrorCode::no_formatter: return "no_formatter";
    case ErrorCode::unknown_component: return "unknown_component";
    case ErrorCode::incompatible: return "incompatible";
    case ErrorCode::formatter: return "formatter";
    case ErrorCode::migration: return "migration";
    case ErrorCode::plugin: return "plugin";
    case ErrorCode::exception: return "exception";
    case ErrorCode::changed: return "changed";
    case ErrorCode::cancelled: return "cancelled";
    case ErrorCode::wrong_base: return "wrong_base";
    case ErrorCode::in_use: return "in_use";
  }
  return "unknown";
}

Error::Error(const Error& other) noexcept : code(other.code) {
  auto copy = detail::guarded([&]() -> Result<std::string> { return other.message_; });
  message_ = copy ? std::move(*copy) : std::move(copy.error().message_);
}

Error Error::within(std::string_view place) const noexcept {
  auto longer = detail::guarded([&]() -> Result<std::string> { return detail::concat(place, ": ", message_); });
  return longer ? Error(code, std::move(*longer)) : *this;
}

namespace detail {
namespace {

// The length of the printable UTF-8 character that starts `text`, or 0.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || length > text.size()) return 0;
  unsigned point = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xC0) != 0x80) return 0;
    point = point << 6 | (next & 0x3FU);
  }
  constexpr unsigned lowest[] = {0, 0, 0xA0, 0x800, 0x10000};  // Below 0xA0 are the C1 controls.
  const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
  const bool breaks_line = point == 0x2028 || point == 0x2029;
  const bool reorders_text = point == 0x61C || point == 0x200E || point == 0x200F ||
                             (point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  return point < lowest[length] || point > 0x10FFFF || surrogate || breaks_line || reorders_text ? 0 : length;
}

// Short enough to need no allocation.
Error out_of_memory() noexcept { return {ErrorCode::out_of_memory, "no memory"}; }

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length == 0) {
      const auto byte = static_cast<unsigned char>(text[0]);
      constexpr std::string_view digits = "0123456789abcdef";
      out += {'\\', 'x', digits[byte >> 4], digits[byte & 15]};
    }
    out += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return out;
}

constexpr std::size_t longest_quoted = 400;

std::string shortened(std::string_view text) {
  constexpr std::string_view gap = " ... ";
  if (text.size() <= longest_quoted) return std::string(text);
  constexpr std::size_t kept = (longest_quoted - gap.size()) / 2;
  return concat(text.substr(0, kept), gap, text.substr(text.size() - kept));
}

std::string quote(std::string_view text) {
  return concat("'", printable(text.substr(0, longest_quoted)), text.size() > longest_quoted ? "...'" : "'");
}

tl::unexpected<Error> fail_late(ErrorCode code, std::string_view state, const Error& cause) noexcept {
  Error late = cause.within(state);
  late.code = code;
  return failure(std::move(late));
}

Error current_exception_error() noexcept {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  try {
    try {
      throw;
    } catch (const std::bad_alloc&) {
      return {ErrorCode::out_of_memory, "out of memory"};
    } catch (const std::exception& exception) {
      return {ErrorCode::exception, concat("an exception was thrown: ", exception.what())};
    } catch (...) {
      return {ErrorCode::exception, "an exception of an unknown type was thrown"};
    }
  } catch (...) {
    return out_of_memory();
  }
#else
  return out_of_memory();
#endif
}

}  // namespace detail
}  // namespace ecsnap
