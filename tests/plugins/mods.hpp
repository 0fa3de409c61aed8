// The types of the test plugins. A test includes them to look at the plugins' data.
#pragma once

#include <ecsnap/ecsnap.hpp>
#include <memory>
#include <string>
#include <vector>

namespace weather {

// The second build has the same name, size and alignment, so only the stored schema tells the two apart.
struct Rain {
#if defined(WEATHER) && WEATHER == 2
  std::int32_t acid = 7;
#endif
  std::int32_t drops = 0;
  std::string cloud;
  ecsnap::Entity source;
};
#if defined(WEATHER) && WEATHER == 2
ECSNAP_FIELDS(Rain, acid, drops, cloud, source);
#else
ECSNAP_FIELDS(Rain, drops, cloud, source);
#endif

struct Wind {
  std::int32_t speed = 0;
};

struct Sky {
  std::string colour;
};
ECSNAP_FIELDS(Sky, colour);

struct Forecast {
  std::shared_ptr<Sky> sky;
  void serialize(ecsnap::Serializer& s) { s("sky", sky); }
};

}  // namespace weather

namespace trade {

template <class Amount>
struct Price {
  Amount amount;
  std::vector<std::string> goods;
};
template <class Amount>
ECSNAP_FIELDS(Price<Amount>, amount, goods);

using Stall = Price<unsigned long>;

struct Route {
  ecsnap::Entity to;
  double days = 0;
  void serialize(ecsnap::Serializer& s) {
    s("to", to);
    s("days", days);
  }
};

}  // namespace trade

namespace bank {

/// The game's.
struct Purse {
  std::int32_t coins = 0;
};
ECSNAP_FIELDS(Purse, coins);

}  // namespace bank
