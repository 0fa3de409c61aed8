#include "ecsnap/core/type_id.hpp"

#include <algorithm>
#include <utility>

namespace ecsnap::detail {
namespace {

// Applied where a word starts; of two with the same start, the longer comes first.
constexpr std::pair<std::string_view, std::string_view> respellings[] = {
    {"struct ", ""},
    {"class ", ""},
    {"union ", ""},
    {"enum ", ""},
    {"__cxx11::", ""},
    {"__1::", ""},
    {"__ndk1::", ""},
    {"_V2::", ""},
    {"basic_string<char>", "string"},
    {"long long unsigned int", "unsigned long long"},
    {"long long int", "long long"},
    {"long unsigned int", "unsigned long"},
    {"long int", "long"},
    {"short unsigned int", "unsigned short"},
    {"short int", "short"},
    {"{anonymous}::", ""},
    {"(anonymous namespace)::", ""},
    {"`anonymous namespace'::", ""},
};

bool in_word(char c) { return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Gives `emit` each character of the normalised name, and allocates nothing.
template <class Emit>
void normalise(std::string_view text, Emit emit) {
  char last = ' ';
  while (!text.empty()) {
    const auto* known = std::ranges::find_if(respellings, [&](auto& pair) { return text.starts_with(pair.first); });
    std::string_view piece = text.substr(0, 1);
    std::size_t taken = 1;
    if (!in_word(last) && known != std::end(respellings)) {
      piece = known->second;
      taken = known->first.size();
    } else if (text[0] == ' ' && !(in_word(last) && text.size() > 1 && in_word(text[1]))) {
      piece = {};
    }
    for (const char c : piece) emit(c);
    if (!piece.empty()) last = piece.back();
    text.remove_prefix(taken);
  }
}

}  // namespace

std::uint64_t hash_of_name(std::string_view spelling) noexcept {
  std::uint64_t hash = 0xCBF2'9CE4'8422'2325;  // FNV-1a
  normalise(spelling, [&](char c) { hash = (hash ^ static_cast<unsigned char>(c)) * 0x100'0000'01B3; });
  return hash;
}

TypeKey make_type_key(std::string_view spelling, std::size_t size, std::size_t alignment,
                      const Module& module) noexcept {
  // Every compiler marks an anonymous or local scope with one of these.
  const bool local = spelling.find_first_of("({`") != std::string_view::npos;
  return {spelling, hash_of_name(spelling), size, alignment, local ? nullptr : &module};
}

}  // namespace ecsnap::detail

std::string ecsnap::TypeId::normalised_name(std::string_view spelling) {
  std::string name;
  detail::normalise(spelling, [&](char c) { name += c; });
  return name;
}
