#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/formatter.hpp"
#include "ecsnap/core/manifest.hpp"

namespace ecsnap::detail {

using MakeFormatter = std::unique_ptr<IBoxedFormatter> (*)();

/// All that is registered about one type.
struct Component {
  explicit Component(const ValueType& value_type) : pin(value_type), type(&value_type) {}

  TypePin pin;
  const ValueType* type;
  std::optional<std::string> id;
  std::string owner;
  bool transient = false;
  std::unique_ptr<IBoxedFormatter> formatter;
  std::optional<TypeId> formatter_class;  ///< Set unless the formatter is the type's default.
  std::string declared_id;                ///< What the formatter says that the id is.
  std::shared_ptr<const IRowCodec> codec;
};

class ComponentTable {
 public:
  [[nodiscard]] const Component* find(TypeId type) const noexcept;
  [[nodiscard]] const Component* find(std::string_view id) const noexcept;
  [[nodiscard]] const std::vector<std::unique_ptr<Component>>& all() const noexcept { return components_; }

  Component& assure(const ValueType& type);
  void set_id(Component& component, std::string_view id);
  void set_formatter(Component& component, std::unique_ptr<IBoxedFormatter> formatter);
  void record_conflict(std::string message);
  [[nodiscard]] std::vector<Error> conflicts() const;

  /// Lets the migrations, which this folder does not know, add their conflicts to the same list.
  std::function<void(std::vector<Error>&)> more_conflicts;

 private:
  std::vector<std::unique_ptr<Component>> components_;
  std::multimap<std::uint64_t, Component*> by_type_;
  std::map<std::string, Component*, std::less<>> by_id_;
  std::vector<Error> conflicts_;
};

}  // namespace ecsnap::detail
