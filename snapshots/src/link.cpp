#include "ecsnap/snapshots/link.hpp"

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "snapshots/renewed_keys.hpp"

namespace ecsnap {

std::string to_string(const Link& link) {
  const Link::Key& key = link.key();
  if (const auto* number = std::get_if<std::uint64_t>(&key)) return detail::concat(*number);
  if (const auto* number = std::get_if<std::int64_t>(&key)) return detail::concat(*number);
  if (const auto* text = std::get_if<std::string>(&key)) return detail::quote(*text);
  if (!link) return "null";
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const std::uint8_t byte : std::get<std::array<std::uint8_t, 16>>(key))
    text.append({digits[byte / 16], digits[byte % 16]});
  return text;
}

Link SaveAs<Link>::load(detail::stored::Link stored, const Context& context) {
  Link link;
  link.stored_ = std::move(stored);
  if (const auto* number = std::get_if<std::int64_t>(&link.key())) link = Link(*number);
  if (const detail::RenewedKeys* renewed = detail::ContextAccess::renewed_keys(context))
    if (const auto found = renewed->by_old_key.find(link); found != renewed->by_old_key.end()) return found->second;
  return link;
}

std::uint64_t detail::hash_of(const Link& link, std::uint64_t seed) noexcept {
  const Link::Key& key = link.key();
  ByteSpan bytes;
  if (const auto* number = std::get_if<std::uint64_t>(&key)) bytes = std::as_bytes(std::span(number, 1));
  if (const auto* number = std::get_if<std::int64_t>(&key)) bytes = std::as_bytes(std::span(number, 1));
  if (const auto* text = std::get_if<std::string>(&key)) bytes = bytes_of(*text);
  if (const auto* all = std::get_if<std::array<std::uint8_t, 16>>(&key)) bytes = std::as_bytes(std::span(*all));
  return checksum(bytes, seed);
}

}  // namespace ecsnap
