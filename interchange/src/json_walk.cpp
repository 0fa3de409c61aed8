#include "json_walk.hpp"

#include "ecsnap/formatters/detail/text.hpp"
#include "json_schema.hpp"

namespace ecsnap::detail {

std::optional<std::string> string_of_text(const ValueView& text, const Limits& limits) {
  std::optional<std::string> unicode = utf8_of(text.bytes(), scalar_size(text.scalar_kind().value_or(Kind::u8)));
  if (unicode && unicode->size() > limits.string_bytes) return std::nullopt;
  return unicode;
}

bool JsonWalk::pay_for_container(const ValueView& value) {
  const Layout& layout = value.schema().layout(value.node_index());
  return layout.variable || layout.fixed_size != 0 || charge(Cost::work, work_cost::empty_container);
}

bool JsonWalk::is_listed(const ValueView& optional) const {
  const std::optional<ValueView> held = optional.part(std::size_t{0});
  return held && may_be_null(optional.schema(), held->node_index()) && is_null_or_list_of_one(*held);
}

bool JsonWalk::is_null_or_list_of_one(const ValueView& value) const {
  if (value.is_keyed())
    return !ValueAccess::has_hint(value) && (value.is_null() || (value.kind() == Kind::list && value.size() == 1));
  switch (value.kind()) {
    case Kind::entity: return value.as<Entity>() == Entity{};
    case Kind::optional: return value.is_null() || is_null_or_list_of_one(value.part(std::size_t{0}).value_or(value));
    case Kind::tuple:
    case Kind::array:
    case Kind::list: return value.size() == 1 && !(is_text(value) && string_of_text(value, limits()));
    default: return false;
  }
}

}  // namespace ecsnap::detail
