// Relations between entities, and what else a store of tables and pairs needs beside plain components. Every
// `Snapshotter` has registered the four types that name an id here.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ecsnap/core/entity.hpp"
#include "ecsnap/formatters/detail/describable.hpp"
#include "ecsnap/formatters/standard_types.hpp"

namespace ecsnap {

/// One target of a relation, and the value that the pair has.
template <class T>
struct Related {
  Entity target;
  T value;
};
template <>
struct Related<void> {
  Entity target;
};
template <class T>
requires(!std::is_void_v<T>) ECSNAP_FIELDS(Related<T>, target, value);
ECSNAP_FIELDS(Related<void>, target);

/// A component that has all of an entity's targets of one relation: `add<Relation<Likes>>("com.game.likes.v1")`.
/// `Relation<void>` is "ecsnap.relation", and each relation without values is a named pool of it.
template <class T>
struct Relation : std::vector<Related<T>> {
  using std::vector<Related<T>>::vector;
};

/// Says whether `T` has values that a `Relation` can hold and save.
template <class T>
concept Relatable = !std::is_empty_v<T> && std::is_default_constructible_v<T> && std::is_move_constructible_v<T> &&
                    detail::describable<T>();

/// "ecsnap.tag". Each tag that has a name and no C++ type is a named pool of it.
struct NamedTag {};

/// A tag, or a pair of a relation and its target, that is given by entities and not by a pool.
struct Term {
  enum class Role : std::uint8_t {
    has,
    switched_on,  ///< The entity has a switch for it.
    switched_off,
    overrides,  ///< The entity is a prefab whose instances get a copy of their own.
  };

  Entity first;
  std::optional<Entity> second;  ///< Set for a pair.
  Role role = Role::has;
};
ECSNAP_ENUM(Term::Role, has, switched_on, switched_off, overrides);
ECSNAP_FIELDS(Term, first, second, role);

/// "ecsnap.terms".
struct Terms : std::vector<Term> {
  using std::vector<Term>::vector;
};

/// The resource "ecsnap.tables": the order in which a store made its tables, and so iterates them. It changes no
/// entity's components. A merge drops it, as does a load into a store that has no tables to order.
struct TableOrder {
  /// One of the program's entities by its name, or else an entity of the world.
  struct Part {
    std::string name;
    Entity entity;
  };
  /// A component, a tag or a pair. The numbers are places in `parts`.
  struct Column {
    std::uint32_t first = 0;
    std::optional<std::uint32_t> second;
    Term::Role role = Term::Role::has;
    std::optional<std::uint32_t> number;  ///< In place of `second`, for a pair that holds a number.
  };
  /// The entities that have a column which the store keeps outside its tables, in order.
  struct Set {
    std::uint32_t column = 0;
    std::vector<Entity> members;
  };

  std::vector<Part> parts;
  std::vector<Column> columns;
  std::vector<std::vector<std::uint32_t>> tables;  ///< Each by its places in `columns`.
  std::vector<Set> sets;
  std::vector<Entity> parents;  ///< In the order in which they became parents.
};
ECSNAP_FIELDS(TableOrder::Part, name, entity);
ECSNAP_FIELDS(TableOrder::Column, first, second, role, number);
ECSNAP_FIELDS(TableOrder::Set, column, members);
ECSNAP_FIELDS(TableOrder, parts, columns, tables, sets, parents);

}  // namespace ecsnap
