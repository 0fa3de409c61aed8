#include "chart.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <stdexcept>

namespace bench {
namespace {

constexpr double names_width = 190;
constexpr double panel_width = 230;
constexpr double peer_width = 120;  // Of a bar whose ratio is 1.
constexpr double longest_bar = 180;
constexpr double top = 56;
constexpr double row_height = 19;

std::string escaped(const std::string& text) {
  std::string out;
  for (const char letter : text) out += letter == '<' ? "&lt;" : letter == '&' ? "&amp;" : std::string(1, letter);
  return out;
}

}  // namespace

void write_chart(const std::filesystem::path& path, std::span<const ChartRow> rows) {
  constexpr std::array titles{"save time", "load time", "size"};
  const double bottom = top + row_height * static_cast<double>(rows.size());
  std::ofstream out(path);
  out << std::fixed << std::setprecision(2);
  const auto text = [&](double x, double y) -> std::ostream& {
    return out << "<text x='" << x << "' y='" << y << "'>";
  };
  out << "<svg xmlns='http://www.w3.org/2000/svg' width='" << names_width + 3 * panel_width << "' height='"
      << bottom + 10 << "' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n";
  text(8, 20) << "ecsnap divided by the peer. Shorter is better, and the dashed line is the peer.</text>\n";
  for (std::size_t panel = 0; panel < titles.size(); ++panel) {
    const double left = names_width + panel_width * static_cast<double>(panel);
    text(left, top - 10) << titles[panel] << "</text>\n";
    out << "<path d='M" << left + peer_width << ' ' << top - 4 << 'V' << bottom
        << "' stroke='#999' stroke-dasharray='3'/>\n";
    double y = top;
    for (const ChartRow& row : rows) {
      const double ratio = row.ratios[panel];
      const double width = std::min(ratio * peer_width, longest_bar);
      if (panel == 0) text(8, y + 11) << escaped(row.name) << "</text>\n";
      out << "<rect x='" << left << "' y='" << y << "' width='" << width << "' height='13' fill='"
          << (ratio <= 1 ? "#2a7ab0" : "#d9822b") << "'/>\n";
      text(left + width + 4, y + 11) << ratio << "</text>\n";
      y += row_height;
    }
  }
  if (!(out << "</svg>\n" << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

}  // namespace bench
