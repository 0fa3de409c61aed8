#include <ecsnap/entt.hpp>
#include <entt/entity/registry.hpp>
#include <iostream>
#include <string>

namespace pets {

struct Pet {
  std::string name;
};
ECSNAP_FIELDS(Pet, name);

void greet(Pet& pet, const ecsnap::HookCall& /*call*/) { std::cout << pet.name << " wags his tail\n"; }
void adopt(ecsnap::World& world) { world.add(world.create(), Pet{"Rex"}); }

}  // namespace pets

ECSNAP_PLUGIN("com.mod.pets", "1.0.0", host) {
  host.components().add<pets::Pet>("com.mod.pet.v1").bind<entt::registry>().on_start(pets::greet);
  host.migrations().add("com.mod.adopt", 2, pets::adopt);
}
