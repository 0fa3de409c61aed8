#include "ecsnap/saves/keys.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "key_index.hpp"

namespace ecsnap {

struct Keys::State {
  const std::optional<detail::KeyField>& field() {
    if (revision != components.revision()) known_field = detail::KeyField::of(components);
    revision = components.revision();
    return known_field;
  }

  WorldRef world;
  const ComponentRegistry& components;
  std::optional<std::uint64_t> revision = {};
  std::optional<detail::KeyField> known_field = {};
};

Keys::Keys(const WorldRef& world, const ComponentRegistry& components)
    : state_(std::make_unique<State>(State{world, components})) {}
Keys::Keys(Keys&& other) noexcept = default;
Keys& Keys::operator=(Keys&& other) noexcept = default;
Keys::~Keys() = default;

Link Keys::link(Entity entity) const {
  const std::optional<detail::KeyField>& field = state_->field();
  return field ? field->read(detail::adapter_of(state_->world), state_->components, entity) : Link();
}

Entity Keys::find(const Link& wanted) const {
  const std::optional<detail::KeyField>& field = state_->field();
  if (!field || !wanted) return {};
  detail::KeySearch search(detail::adapter_of(state_->world), state_->components, *field);
  if (!search.update(detail::KeySearch::Rebuild::if_told)) return {};
  return search.find(wanted).value_or(Entity{});
}

Result<void> Keys::refresh() noexcept {
  return detail::guarded([&]() -> Result<void> {
    const std::optional<detail::KeyField>& field = state_->field();
    if (!field) return detail::fail(ErrorCode::not_found, "no type is registered with as_key");
    return detail::KeySearch(detail::adapter_of(state_->world), state_->components, *field)
        .update(detail::KeySearch::Rebuild::always);
  });
}

}  // namespace ecsnap
