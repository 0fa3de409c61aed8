#include "worlds/registries.hpp"

#include <algorithm>

#include "ecsnap/snapshots/detail/built_in_pools.hpp"

namespace ecsnap::detail {

Registries::Registries() {
  register_built_ins(components);
  table_of(components).dependents = &MigrationAccess::conflicts(migrations);
}

Result<void> Registries::check() const {
  if (checked_revision_ == revision()) return {};
  std::string message;
  for (const Error& conflict : components.validate()) message += (message.empty() ? "" : "; ") + conflict.message();
  if (!message.empty()) return fail(ErrorCode::conflict, "registrations conflict: ", message);
  checked_revision_ = revision();
  return {};
}

const PluginBuild* Registries::plugin(std::string_view id) const noexcept {
  const auto found = std::ranges::find_if(plugins, [&](const PluginBuild& one) { return one.info.id == id; });
  return found == plugins.end() ? nullptr : &*found;
}

bool Registries::is_stale(TypeId type, const Component& component) const noexcept {
  const Module* module = key_of(type).module;
  const PluginBuild* now = component.owner.empty() ? nullptr : plugin(component.owner);
  return module != nullptr && module->library != nullptr && now != nullptr &&
         std::ranges::any_of(unloaded, [&](const PluginBuild& old) {
           return old.module_serial == module->serial && old.info.id == component.owner &&
                  old.file_stamp != now->file_stamp;
         });
}

Result<void> run_hooks(std::span<const Hook> hooks, const HookCall& call, std::string_view name) {
  for (const Hook& hook : hooks)
    if (const auto done = guarded([&] { return hook(call); }); !done) return failure(done.error().within(name));
  return {};
}

}  // namespace ecsnap::detail
