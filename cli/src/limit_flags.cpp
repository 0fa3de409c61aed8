#include "limit_flags.hpp"

#include <charconv>

#include "words.hpp"

namespace ecsnap::cli {
namespace {

constexpr std::string_view prefixes = "KMGT";

// Values are walked by recursion, so a greater depth could overflow the stack.
constexpr std::uint64_t deepest = 1024;

std::uint64_t step_of(const LimitFlag& limit) { return limit.bytes ? 1024 : 1000; }

std::optional<std::uint64_t> parse_amount(const LimitFlag& limit, std::string_view text) {
  std::uint64_t amount = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), amount);
  if (parsed.ec != std::errc()) return {};
  std::string unit(parsed.ptr, text.data() + text.size());
  for (char& letter : unit) letter = static_cast<char>(letter >= 'a' ? letter - 'a' + 'A' : letter);
  if (limit.bytes && unit.ends_with('B')) unit.resize(unit.size() - (unit.size() == 3 && unit[1] == 'I' ? 2 : 1));
  if (unit.empty()) return amount;
  const std::size_t power = prefixes.find(unit[0]);
  if (unit.size() != 1 || power == std::string_view::npos) return {};
  for (std::size_t i = 0; i <= power; ++i) {
    if (amount > UINT64_MAX / step_of(limit)) return {};
    amount *= step_of(limit);
  }
  return amount;
}

}  // namespace

Result<Limits> apply_limits(Limits base, const TypedLimits& typed) {
  for (std::size_t i = 0; i < typed.size(); ++i) {
    const std::optional<std::string>& text = typed[i];
    if (!text) continue;
    const LimitFlag& limit = limit_flags[i];
    const auto amount = parse_amount(limit, *text);
    if (!amount) {
      return fail(ErrorCode::invalid_argument, limit.flag, " is ", quote(*text),
                  "; it must be a whole number of 64 bits, such as 4096 or 512M");
    }
    base.*limit.member = *amount;
  }
  if (base.depth > deepest) return fail(ErrorCode::invalid_argument, "--max-depth can be at most ", deepest);
  return base;
}

std::string limit_text(const LimitFlag& limit, const Limits& limits) {
  std::uint64_t amount = limits.*limit.member;
  std::size_t power = 0;
  for (; power < prefixes.size() && amount != 0 && amount % step_of(limit) == 0; ++power) amount /= step_of(limit);
  return concat(amount, power == 0 ? "" : prefixes.substr(power - 1, 1));
}

std::string with_flag_names(std::string message) {
  for (const LimitFlag& limit : limit_flags) {
    const std::string name = concat("Limits::", limit.member_name);
    if (const std::size_t at = message.rfind(name); at != std::string::npos)
      message.replace(at, name.size(), limit.flag);
  }
  return message;
}

}  // namespace ecsnap::cli
