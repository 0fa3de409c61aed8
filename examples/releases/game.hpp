// What each release of the game defines, and main.cpp calls.
#pragma once

#include <ecsnap/ecsnap.hpp>
#include <iostream>
#include <string>

namespace game {

void register_types(ecsnap::Snapshotter& snap);
void start(ecsnap::World& world);
/// The hero takes a step, and finds one gold piece.
void play(ecsnap::World& world);
void show(const ecsnap::World& world);

}  // namespace game
