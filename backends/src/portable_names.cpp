#include "ecsnap/backends/detail/portable_names.hpp"

namespace ecsnap::detail {

bool safe_in_file_name(char letter) noexcept {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         std::string_view("_-.+ ").find(letter) != std::string_view::npos;
}

bool names_a_device(std::string_view name) {
  const std::string stem = lower_case(name.substr(0, name.find_first_of(". ")));
  return stem == "con" || stem == "prn" || stem == "aux" || stem == "nul" ||
         (stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) && stem[3] >= '0' && stem[3] <= '9');
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  return lower;
}

}  // namespace ecsnap::detail
