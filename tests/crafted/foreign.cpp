// Gzipped JSON and ZenECS files that ask for much.
#include <zlib.h>

#include "forge.hpp"

namespace ecsnap::crafted {
namespace {

std::string gzipped(std::string text) {
  z_stream stream{};
  if (deflateInit2(&stream, 4, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) != Z_OK) throw std::bad_alloc();
  std::string out(deflateBound(&stream, static_cast<uLong>(text.size())), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = static_cast<uInt>(out.size());
  deflate(&stream, Z_FINISH);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

// The last of each list has a comma after it, which ecsnap allows.
std::string entities(std::size_t count, const std::string& value, const std::string& before = {}) {
  const auto entity = [&](std::size_t i) {
    return R"({"id":)" + std::to_string(i) + R"(,"components":{"unknown":)" + value + "}},";
  };
  return "{" + before + R"("entities":[)" + joined(count, entity) + "]}";
}

std::string members(std::size_t count, const std::string& prefix, const std::string& value) {
  return joined(count, [&](std::size_t i) { return '"' + prefix + numbered(i) + "\":" + value + ','; });
}

std::string structure(const std::string& fields) {
  return R"("schemas":{"unknown":{"type":{"structure":{)" + fields + "}}}},";
}

std::string numbers(std::size_t count) { return entities(count / 1000, "[" + times(1000, "1.5,") + "]"); }

std::string keys(std::size_t count) { return entities(count / 100, "{" + members(100, "", "0") + "}"); }

std::string late_schemas(std::size_t count) {
  std::string text = numbers(count);
  return text.insert(text.size() - 1, R"(,"schemas":{"unknown":{"type":{"list":"f32"}}})");
}

std::string absent_fields(std::size_t count) {
  return entities(count, "{}", structure(members(100, std::string(1000, 'f'), R"({"optional":"u8"})")));
}

std::string misspelt_field(std::size_t count) {
  return entities(1, "{\"" + std::string(250, 'g') + "\":0}",
                  structure(members(count, std::string(240, 'f'), "\"u8\"")));
}

std::string worlds_and_metadata(std::size_t count) {
  const auto world = [](std::size_t i) { return R"({"name":")" + numbered(i) + R"(","entities":[{"id":0}]},)"; };
  return "{" + members(50 * count, "", "0") + R"("worlds":[)" + joined(count, world) + "]}";
}

std::string line_breaks(std::size_t count) { return entities(1, std::string(count, '\n') + "?"); }

std::string zenecs_records(std::size_t count) {
  constexpr std::size_t rows = 1000;
  const std::string records = u32(rows) + joined(rows, [](std::size_t i) { return u32(i + 1) + u32(0); });
  return "ZENSNAP1" + u32(1008) + u32(0) + u32(0) + u32(126) + '\xFE' + std::string(125, '\xFF') + u32(count / rows) +
         joined(count / rows, [&](std::size_t i) { return sized(numbered(i)) + sized("") + records; });
}

}  // namespace

std::vector<Recipe> foreign_recipes() {
  std::vector<Recipe> all = {
      {"json-entities", 300'000, [](std::size_t count) { return entities(count, "{}"); }},
      {"json-numbers", 2'000'000, numbers},
      {"json-keys", 1'200'000, keys},
      {"json-late-schemas", 2'000'000, late_schemas},
      {"json-absent-fields", 20'000, absent_fields},
      {"json-misspelt-field", 50'000, misspelt_field},
      {"json-worlds", 4000, worlds_and_metadata},
      {"json-line-breaks", 11'900'000, line_breaks},
      {"zenecs-records", 1'450'000, zenecs_records},
  };
  for (Recipe& recipe : all) {
    recipe.make = [plain = recipe.make](std::size_t size) { return gzipped(plain(size)); };
    recipe.foreign = true;
  }
  return all;
}

}  // namespace ecsnap::crafted
