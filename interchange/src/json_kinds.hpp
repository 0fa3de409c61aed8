#pragma once

#include <map>
#include <memory>

#include "ecsnap/core/schema.hpp"
#include "ecsnap/interchange/detail/json.hpp"

namespace ecsnap::detail {

/// How a pool's keyed numbers and lists are usually stored, by their place in a row. The exact style wraps each of them
/// in its kind, as in {"$i32": 3}. With this beside the schema, only the unusual ones need that.
class UsualKinds {
 public:
  /// Takes a row in the exact style.
  void learn(const Json& value);
  /// From the exact style to the plainer one, and back.
  void unwrap(Json& value) const;
  void wrap(Json& value) const;

  /// Null where it has nothing to say.
  [[nodiscard]] Json to_json() const;
  [[nodiscard]] Result<void> read(const Json& kinds);

 private:
  enum class Form : std::uint8_t { unseen, bare, number, packed, list, object };

  Form form_ = Form::unseen;
  Kind kind_ = {};
  std::map<std::string, UsualKinds, std::less<>> parts_;  // A list's items are under "".
};

}  // namespace ecsnap::detail
