// A mod that the other compiler builds. TRADE_FAULT makes it go wrong after it has registered everything.
#include <cstdlib>
#include <stdexcept>

#include "mods.hpp"

namespace {

struct Bankrupt : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Drizzle {};

}  // namespace

ECSNAP_PLUGIN("com.mod.trade", "0.3", host) {
  const char* set = std::getenv("TRADE_FAULT");  // NOLINT(concurrency-mt-unsafe)
  const std::string fault = set == nullptr ? "" : set;
  host.components().add<trade::Stall>("com.mod.stall.v1").add<trade::Route>("com.mod.route.v1");
  host.migrations().add("trade.open", 1, [fault](ecsnap::World& world) {
    if (fault == "migration") throw Bankrupt("no customers");
    const ecsnap::Entity market = world.create();
    world.add(market, trade::Stall{12, {"salt", "silk"}});
    world.add(market, trade::Route{market, 2.5});
  });

  if (fault == "throw") throw Bankrupt("no money");
  if (fault == "fail") host.fail("no licence");
  if (fault == "component id") host.components().add<Drizzle>("com.mod.rain.v1");
  if (fault == "own ids") host.components().add<Drizzle>("com.mod.stall.v1");
  if (fault == "migration id") host.migrations().add("weather.start", 5, [](ecsnap::World&) {});
  if (fault == "null") host.migrations().add(nullptr);
}
