#include "file_names.hpp"

#include <algorithm>
#include <set>

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/backends/detail/portable_names.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "json_tree.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t longest_file_stem = 80;

bool ordinary_name(std::string_view name) {
  return !name.empty() && name.size() <= longest_file_stem && std::ranges::all_of(name, safe_in_file_name) &&
         name.find_first_of(".- ") != 0 && !name.ends_with('.') && !name.ends_with(' ') && !names_a_device(name);
}

// No ordinary name has a '~'. The hash also keeps apart the letters beyond ASCII that some systems take as equal.
std::string hashed_name(std::string_view name, std::uint64_t attempt) {
  constexpr std::size_t longest_extension = 12;
  const std::size_t dot = name.rfind('.');
  const bool has_extension = dot != std::string_view::npos && dot != 0 && name.size() - dot <= longest_extension &&
                             ordinary_name(concat("a", name.substr(dot)));
  const std::string_view extension = has_extension ? name.substr(dot) : "";
  std::size_t size = std::min(name.size() - extension.size(), longest_file_stem);
  while (size != 0 && size < name.size() && (name[size] & 0xC0) == 0x80) --size;
  std::string stem(name.substr(0, size));
  const bool is_text = printable(stem) == stem;
  for (char& letter : stem) {
    const bool kept = (letter & 0x80) != 0 ? is_text : safe_in_file_name(letter) && letter != '.' && letter != ' ';
    if (!kept) letter = '_';
  }
  if (stem.starts_with('-')) stem[0] = '_';
  std::array<std::byte, 4> hash{};
  store(hash.data(), static_cast<std::uint32_t>(checksum(bytes_of(name), attempt)));
  return concat(stem.empty() ? "_" : stem, "~", to_hex(text_of(hash)), extension);
}

}  // namespace

std::vector<std::string> file_names(std::span<const std::string_view> names, std::string_view unnamed,
                                    std::string_view extension) {
  std::vector<std::string> files(names.size());
  std::set<std::string> taken;
  const auto offer = [&](std::size_t i, std::string_view file) {
    if (files[i].empty() && taken.insert(lower_case(file)).second) files[i] = concat(file, extension);
  };
  // Of names that differ only in case, the one in lower case is kept, or else the first.
  for (std::size_t i = 0; i < names.size(); ++i)
    if (ordinary_name(names[i]) && names[i] == lower_case(names[i])) offer(i, names[i]);
  for (std::size_t i = 0; i < names.size(); ++i)
    if (ordinary_name(names[i])) offer(i, names[i]);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) offer(i, unnamed);
    for (std::uint64_t attempt = 0; files[i].empty(); ++attempt) offer(i, hashed_name(names[i], attempt));
  }
  return files;
}

}  // namespace ecsnap::detail
