// The members of core's registries that need a description or a formatter.
#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/type_registry.hpp"
#include "ecsnap/formatters/detail/described_formatter.hpp"
#include "ecsnap/formatters/standard_types.hpp"

namespace ecsnap {
namespace {

/// The formatter of a type that was built at run time.
class BuiltFormatter final : public IBoxedFormatter {
 public:
  explicit BuiltFormatter(const TypeInfo& type) : owner_(type.shared_from_this()), rows_(type) {}

  const TypeInfo* type_info() const override { return owner_.get(); }
  const detail::ValueType& value_type() const override { return owner_->data().value; }
  void write_value(const void* value, ISnapshotBackend& out) const override { rows_.write(value, out); }
  void read_value(void* storage, ISnapshotBackend& in) const override {
    owner_->data().construct(*owner_, storage, 1);
    detail::ScopeExit undo([&] { value_type().destroy(storage); });
    rows_.read(storage, in);
    undo.dismiss();
  }
  Result<std::shared_ptr<const detail::IRowCodec>> codec() const override { return rows_.codec; }

 private:
  std::shared_ptr<const TypeInfo> owner_;
  detail::DescribedRows rows_;
};

template <class... Types>
void add_all(TypeRegistry& registry) {
  ((void)registry.add<Types>(), ...);
}

}  // namespace

TypeRegistry::TypeRegistry() {
  add_all<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t,
          std::uint64_t, float, double, Entity, std::string, Vector2, Vector3, Vector4, Color>(*this);
}

ComponentRegistry& ComponentRegistry::add(std::string_view id, const TypeInfo& built) {
  if (built.data().value.built == nullptr) {
    table_.record_conflict(
        detail::concat("the type ", built.name(), " is a described C++ type; register it with add<T>"));
    return *this;
  }
  detail::Component& component = add_type(built.data().value, id, nullptr);
  if (!component.formatter || component.formatter->type_info() != &built) {
    set_formatter(component, std::make_unique<BuiltFormatter>(built), TypeId::of<BuiltFormatter>(), {});
  }
  return *this;
}

}  // namespace ecsnap
