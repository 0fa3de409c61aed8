#pragma once

#include <map>
#include <memory>

#include "ecsnap/core/schema.hpp"
#include "ecsnap/interchange/detail/json.hpp"

namespace ecsnap::detail {

/// How a pool's keyed values are usually stored, by their place in a row. The exact style wraps each number, text and
/// hint, as in {"$i32": 3}. With this beside the schema, only the unusual ones need that.
class UsualKinds {
 public:
  /// Takes a row in the exact style.
  void learn(const Json& whole);
  /// From the exact style to the plainer one, and back.
  void unwrap(Json& value) const;
  void wrap(Json& value) const;

  /// Null where it has nothing to say.
  [[nodiscard]] Json to_json() const;
  [[nodiscard]] Result<void> read(const Json& kinds);

 private:
  enum class Form : std::uint8_t { unseen, bare, number, packed, list, object };

  /// What every value of some sort has had here. It is empty if they differ, or if one had none.
  struct Agreed {
    void learn(std::string_view one);

    std::string text;
    bool seen = false;
  };

  /// That which a value has if it is given none.
  [[nodiscard]] std::string_view usual_hint(const Json& value) const;
  /// These two take a value that is not in the wrapper of a hint.
  void unwrap_kinds(Json& value) const;
  void wrap_kinds(Json& value) const;
  [[nodiscard]] Json kinds_to_json() const;
  Result<void> read_with_hints(const Json& kinds);

  Form form_ = Form::unseen;
  Kind kind_ = {};
  Agreed text_key_;                                       // Of strings and text.
  Agreed list_hint_;                                      // Of lists.
  Agreed alternative_hint_;                               // Of the objects whose only member is this place.
  std::map<std::string, UsualKinds, std::less<>> parts_;  // A list's items are under "".
};

}  // namespace ecsnap::detail
