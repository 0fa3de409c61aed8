#pragma once

#include <map>
#include <string>

#include "ecsnap/core/entity_table.hpp"
#include "ecsnap/snapshots/stored_pool.hpp"
#include "json_tree.hpp"

namespace ecsnap::detail {

class Budget;

/// How a pool's keyed values are usually stored, by their place in a row. The exact style wraps each number, text and
/// hint, as in {"$i32": 3}. With this beside the schema, only the unusual ones need that.
class UsualKinds {
 public:
  /// Takes the rows from `first` to before `end`, whose references are to these entities. Fails with `limit`.
  [[nodiscard]] Result<void> learn(const IndexedPool& rows, std::size_t first, std::size_t end,
                                   const EntityTable& entities, Budget& budget);

  // What a value at this place has if its JSON does not say.
  /// Whether the text of a number is read back as this kind.
  [[nodiscard]] bool implies(Kind kind, std::string_view number) const;
  [[nodiscard]] bool is_packed(Kind item) const noexcept { return form_ == Form::packed && kind_ == item; }
  /// The key of the wrapper of text, such as "$utf16".
  [[nodiscard]] std::string_view text_wrapper() const noexcept { return text_key_.text; }
  [[nodiscard]] std::string_view list_hint() const noexcept { return list_hint_.text; }
  /// That of an object whose only member is this place.
  [[nodiscard]] std::string_view alternative_hint() const noexcept { return alternative_hint_.text; }
  [[nodiscard]] const UsualKinds& member(std::string_view key) const noexcept { return part(Form::object, key); }
  [[nodiscard]] const UsualKinds& items() const noexcept { return part(Form::list, {}); }

  /// Gives a value that was read the wrappers of the exact style.
  void wrap(Json& value) const;

  /// Null where it has nothing to say.
  [[nodiscard]] Json to_json() const;
  [[nodiscard]] Result<void> read(const Json& kinds);

 private:
  class Learner;
  /// What the exact JSON of a value is: a number with no wrapper, one in a wrapper, a wrapped list of numbers, a list,
  /// or an object.
  enum class Form : std::uint8_t { unseen, bare, number, packed, list, object };

  /// What every value of some sort has had here. It is empty if they differ, or if one had none.
  struct Agreed {
    void learn(std::string_view one);

    std::string text;
    bool seen = false;
  };

  [[nodiscard]] const UsualKinds& part(Form whole, std::string_view key) const noexcept;
  /// That which a value has if it is given none.
  [[nodiscard]] std::string_view usual_hint(const Json& value) const;
  /// Takes a value that is not in the wrapper of a hint.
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
