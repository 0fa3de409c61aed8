// A hashed_string only borrows its text, and nothing says when the last copy of a loaded one has gone. So this is the
// one thing in ecsnap that lasts as long as the program, as a string literal does.
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "ecsnap/adapters/detail/entt_interface.hpp"

namespace ecsnap::entt_adapter {

const void* lasting_text(std::string_view bytes) {
  struct Texts {
    std::mutex mutex;
    std::set<std::u32string> all;  // Their units have the alignment and the zero of any character type.
  };
  static Texts& texts = *new Texts;
  std::u32string text((bytes.size() + sizeof(char32_t) - 1) / sizeof(char32_t), 0);
  bytes.copy(reinterpret_cast<char*>(text.data()), bytes.size());
  const std::lock_guard lock(texts.mutex);
  return texts.all.insert(std::move(text)).first->c_str();
}

}  // namespace ecsnap::entt_adapter
