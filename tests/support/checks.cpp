#include "support/checks.hpp"

#include <cstdlib>
#include <iostream>

namespace ecsnap {

std::ostream& operator<<(std::ostream& out, Entity entity) { return out << to_string(entity); }
std::ostream& operator<<(std::ostream& out, ErrorCode code) { return out << to_string(code); }
std::ostream& operator<<(std::ostream& out, Codec codec) { return out << to_string(codec); }

namespace test {
namespace {

std::string text_of(const Error* error) {
  if (error == nullptr) return "no error";
  return std::string(to_string(error->code)) + ": " + error->message();
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Verdict& verdict) { return out << verdict.text; }

Verdict succeeded(const Error* error) { return {error == nullptr, text_of(error)}; }

Verdict failed_with(const Error* error, ErrorCode code, std::initializer_list<std::string_view> parts) {
  if (error == nullptr || error->code != code) {
    return {false, "expected code " + std::to_string(static_cast<int>(code)) + ", and got " + text_of(error)};
  }
  for (const std::string_view part : parts)
    if (Verdict found = contains(error->message(), part); !found) return found;
  return {true, text_of(error)};
}

Verdict contains(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return {true, std::string(part)};
  return {false, "\"" + std::string(part) + "\" is not in: " + std::string(text)};
}

void skip_program(std::string_view reason) {
  std::cout << "skipped: " << reason << std::endl;
  std::_Exit(77);
}

void require_no_error(const Error* error) {
  if (error != nullptr) FAIL(text_of(error));
}

}  // namespace test
}  // namespace ecsnap
