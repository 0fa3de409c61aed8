// A small game on EnTT, glm and Box2D. It reads these commands:
//
//     fire DEGREES SPEED    wait TICKS    show    save FILE    load FILE
#include <iostream>

#include "saving.hpp"

namespace {

ecsnap::Result<void> obey(const std::string& command, siege::Game& game, siege::Saving& saving) {
  float degrees = 0;
  float speed = 0;
  int ticks = 0;
  std::string path;
  if (command == "fire" && std::cin >> degrees >> speed) {
    game.fire(degrees, speed);
  } else if (command == "wait" && std::cin >> ticks) {
    for (; ticks > 0; --ticks) game.step();
  } else if (command == "show") {
    std::cout << game.picture();
  } else if (command == "save" && std::cin >> path) {
    return saving.save(path);
  } else if (command == "load" && std::cin >> path) {
    return saving.load(path);
  } else {
    return ecsnap::failure(ecsnap::ErrorCode::invalid_argument,
                           "the commands are: fire DEGREES SPEED, wait TICKS, show, save FILE, load FILE");
  }
  return {};
}

}  // namespace

int main() {
  siege::Game game;
  siege::Saving saving(game);
  ecsnap::Result<void> done = saving.check();
  for (std::string command; done && std::cin >> command;) done = obey(command, game, saving);
  if (!done) std::cerr << done.error().message() << '\n';
  return done ? 0 : 1;
}
