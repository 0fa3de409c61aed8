// A game for the browser. It saves to a path as any other does, and index.html keeps that folder in IndexedDB.
#include <emscripten/bind.h>

#include <ecsnap/ecsnap.hpp>

namespace {

struct Flower {
  float x = 0;
  float y = 0;
};
ECSNAP_FIELDS(Flower, x, y);

constexpr const char* save_path = "/saves/garden.snap";

class Garden {
 public:
  Garden() { snap_.components().add<Flower>("garden.flower.v1"); }

  void plant(float x, float y) { world_.add(world_.create(), Flower{x, y}); }
  void each_flower(const emscripten::val& visit) const {
    world_.each<Flower>([&](ecsnap::Entity /*entity*/, const Flower& flower) { visit(flower.x, flower.y); });
  }

  /// These give the message of a failure, or an empty string. A first visit has no save, which is no failure.
  std::string save() const {
    const auto saved = snap_.save(world_, save_path);
    return saved ? "" : saved.error().message();
  }
  std::string load() {
    const auto loaded = snap_.load(world_, save_path);
    return loaded || !std::filesystem::exists(save_path) ? "" : loaded.error().message();
  }

 private:
  ecsnap::Snapshotter snap_;
  ecsnap::World world_;
};

}  // namespace

EMSCRIPTEN_BINDINGS(garden) {
  emscripten::class_<Garden>("Garden")
      .constructor<>()
      .function("plant", &Garden::plant)
      .function("eachFlower", &Garden::each_flower)
      .function("save", &Garden::save)
      .function("load", &Garden::load);
}
