// Only compiled. It must give one warning, for the temporary.
#include <ecsnap/saves/inspector.hpp>

void inspect(const ecsnap::ComponentRegistry& components, ecsnap::World& world, ecsnap::IWorldAdapter& adapter) {
  const ecsnap::Inspector of_world(components, world);
  const ecsnap::Inspector of_adapter(components, adapter);
  const ecsnap::Inspector dangling(components, ecsnap::detail::WorldAdapter{&world});
}
