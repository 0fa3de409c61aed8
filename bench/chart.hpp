#pragma once

#include <array>
#include <filesystem>
#include <span>
#include <string>

namespace bench {

struct ChartRow {
  std::string name;
  std::array<double, 3> ratios;  // Of save time, load time and size.
};

// Draws a bar for each ratio, as SVG. Throws if the file cannot be written.
void write_chart(const std::filesystem::path& path, std::span<const ChartRow> rows);

}  // namespace bench
