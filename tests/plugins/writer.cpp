// A program that the other compiler builds. It writes a save to standard output.
#include <iostream>

#include "mods.hpp"

int main() {
  ecsnap::Snapshotter snap;
  snap.components().add<trade::Stall>("stall").add<trade::Route>("route");
  ecsnap::World world;
  const ecsnap::Entity port = world.create();
  world.add(port, trade::Stall{12, {"salt", "silk"}});
  world.add(world.create(), trade::Route{port, 2.5});
  return snap.save(world, ecsnap::StreamBackend{std::cout}) ? 0 : 1;
}
